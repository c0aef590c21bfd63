module belfry

go 1.22
