# pagewarm as a Kubernetes sidecar. A page cache belongs to one machine, so each pod of the service brings its own.
# Push the image to a registry of yours, and name it here.
apiVersion: v1
kind: Pod
metadata:
  name: comics
spec:
  containers:
    - name: komga
      image: gotson/komga
      ports:
        - containerPort: 25600
      volumeMounts:
        - {name: comics, mountPath: /comics, readOnly: true, mountPropagation: HostToContainer}
        - {name: config, mountPath: /config}
    - name: pagewarm
      image: localhost/pagewarm
      imagePullPolicy: IfNotPresent
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      resources:
        requests: {cpu: 10m, memory: 256Mi}
        limits: {memory: 1Gi} # the deck takes half
      # No readiness probe: the service is of use without its sidecar.
      livenessProbe:
        exec: {command: [pagewarm, health]}
        periodSeconds: 30
        timeoutSeconds: 10
      volumeMounts:
        - {name: comics, mountPath: /library, readOnly: true, mountPropagation: HostToContainer}
        - {name: pagewarm, mountPath: /data}
  volumes:
    # Any kind of volume will do, so long as both containers mount this one.
    - name: comics
      hostPath: {path: /mnt/nas/comics, type: Directory}
    - name: config
      persistentVolumeClaim: {claimName: komga}
    - name: pagewarm
      emptyDir: {}
