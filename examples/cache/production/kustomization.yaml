apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
configMapGenerator:
  - name: cache
    behavior: merge
    literals:
      - MAX_MEMORY=512mb
