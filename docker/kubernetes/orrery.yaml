# One node, whose matches live in its volume and resume when the pod is replaced. It needs Kubernetes 1.30,
# the image in a registry that the cluster can reach, and a token key:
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
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orrery
spec:
  serviceName: orrery
  replicas: 1 # daemons share no matches, so a second needs a Service of its own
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
      terminationGracePeriodSeconds: 60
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
            - {name: ORRERY_TOKEN_KEY, value: /secrets/token.key}
            - {name: ORRERY_RECORD, value: /data/recordings}
            - {name: ORRERY_RECORD_MAX_SIZE, value: "8192"}
            - {name: ORRERY_RESUME, value: "true"}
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
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Draining: the Service stops sending new clients, and then SIGTERM ends the recordings cleanly.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret:
            secretName: orrery
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
