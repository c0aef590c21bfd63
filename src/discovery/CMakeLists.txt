belfry_layer(discovery USES model net protocol store)
