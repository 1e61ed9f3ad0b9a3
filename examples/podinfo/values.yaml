image: stefanprodan/podinfo
replicas: 1
message: Hello
podAnnotations: {}
