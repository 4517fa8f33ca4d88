# A cluster behind one Service, in place of orrery.yaml. Any pod relays a client to its match, and one that is
# replaced hands its matches over first. It needs Kubernetes 1.30, nats.yaml or a NATS of your own, the image in
# a registry that Kubernetes can reach, and a token key:
#     kubectl create secret generic orrery --from-literal=token.key="$(openssl rand -hex 32)"
apiVersion: v1
kind: Service
metadata:
  name: orrery
spec:
  selector:
    app.kubernetes.io/name: orrery
  ports:
    - name: http
      port: 7700
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orrery
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: orrery
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery
spec:
  replicas: 3
  strategy:
    # A new pod is ready to inherit before an old one stops.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: orrery
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orrery
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7700"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35 # the preStop sleep, ORRERY_DRAIN_TIMEOUT, and some to spare
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: orrery
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: orrery
          image: orrery:0.1.0
          env:
            - {name: ORRERY_SCENE, value: demo}
            - {name: ORRERY_NATS, value: "nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222"}
            - {name: ORRERY_TOKEN_KEY, value: /secrets/token.key}
            - {name: ORRERY_DRAIN_TIMEOUT, value: "20"}
            - {name: ORRERY_RECORD_MAX_SIZE, value: "8192"}
            - {name: ORRERY_MAX_PER_ADDRESS, value: "10000"} # an ingress is one address
          ports:
            - name: http
              containerPort: 7700
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Draining: the Service stops sending new clients, and then SIGTERM hands the matches over.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret:
            secretName: orrery
            defaultMode: 0440
