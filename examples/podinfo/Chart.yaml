apiVersion: v2
name: podinfo
description: A small web service
version: 1.0.0
appVersion: 6.7.1
