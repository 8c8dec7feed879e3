kubectl --context prod-eu get pods: allow
kubectl --context prod-eu apply -f app.yaml: deny production-change
kubectl --context staging -n production delete pod api: deny production-change
kubectl --context prod-eu apply -f app.yaml --dry-run=server: allow
kubectl --context staging apply -f app.yaml: ask deploy
kubectl --context pre-prod apply -f app.yaml: ask deploy
kubectl --context staging apply -f products.yaml: ask deploy
kubectx prod-eu && helm upgrade shop ./chart: deny production-change
kubectl --context "$CLUSTER" delete pod api: deny production-unknown-target
kubectl --context prod-eu get secret db -o yaml: deny production-secret
kubectl --context prod-eu exec api -- ls: ask production-access
kubectl --context prod-eu port-forward svc/db 5432: ask production-access
kubectl config use-context prod-eu: ask production-switch
kubectl config use-context staging: allow
AWS_PROFILE=acme-prod aws s3 rm s3://reports/a.csv: deny production-change
aws --profile acme-prod s3 ls: allow
gcloud --project shop-prod run deploy api: deny production-change
TF_WORKSPACE=production terraform apply: deny production-change
TF_WORKSPACE=production terraform plan: allow
terraform apply -var-file=prod.tfvars: deny production-change
vercel deploy --prod: deny production-change
ssh web.prod.example.com systemctl status shop: allow
ssh web.prod.example.com docker restart shop: deny production-change
curl -X DELETE https://api.prod.example.com/orders/1: deny production-change
