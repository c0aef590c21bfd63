belfry_layer(metrics USES engine store net roster)
