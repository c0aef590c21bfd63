belfry_layer(roster USES engine store net protocol)
