belfry_layer(model USES json schedule LIBS yaml sodium)
