belfry_layer(net LIBS event tls curl http_parser)
