apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
labels:
  - pairs:
      app: cache
    includeSelectors: true
configMapGenerator:
  - name: cache
    literals:
      - MAX_MEMORY=64mb
