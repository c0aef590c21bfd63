belfry_layer(dispatch USES roster metrics LIBS sodium)
