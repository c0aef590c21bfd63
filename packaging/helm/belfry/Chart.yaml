apiVersion: v2
name: belfry
description: A distributed job scheduler, with its console and agents
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
