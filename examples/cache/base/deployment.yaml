apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  template:
    spec:
      containers:
        - name: redis
          image: redis:7.2-alpine
          args: [--maxmemory, $(MAX_MEMORY), --maxmemory-policy, allkeys-lru]
          envFrom:
            - configMapRef:
                name: cache
          ports:
            - name: redis
              containerPort: 6379
