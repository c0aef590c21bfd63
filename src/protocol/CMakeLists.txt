belfry_layer(protocol USES json)
