# When the Job is complete: modellint merge /reports/shard-*.json
apiVersion: batch/v1
kind: Job
metadata:
  name: modellint
spec:
  completionMode: Indexed
  completions: 16
  parallelism: 8
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: modellint
          image: registry.example.com/modellint  # Built from modellint's Dockerfile.
          workingDir: /models
          command: [sh, -c]
          # Indexes count from 0 and shards from 1. Status 1 is a finding, which is no reason to run the pod again.
          args:
            - |
              shard=`expr "$JOB_COMPLETION_INDEX" + 1`
              modellint check . --jobs 2 --shard "$shard/16" --report "json=/reports/shard-$shard.json" || [ $? -eq 1 ]
          resources:
            requests: {cpu: '2', memory: 1Gi}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: reports, mountPath: /reports}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: models}
        - name: reports
          persistentVolumeClaim: {claimName: modellint-reports}
