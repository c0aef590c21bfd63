belfry_layer(json LIBS jansson)
