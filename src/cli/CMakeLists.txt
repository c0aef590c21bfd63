belfry_layer(cli USES model net import engine)
