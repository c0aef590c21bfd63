# The settings of belfry.service. `man belfry-serve` lists them all; write - as _ here.
# To check them: sudo -u belfry belfry doctor --config /etc/belfry/belfry.yaml

listen: 127.0.0.1:8080
data: /var/lib/belfry

# url: https://belfry.example.com
# tls_cert: /etc/belfry/cert.pem
# tls_key: /etc/belfry/key.pem

# store: postgres://belfry@db.internal/belfry
# store_password_file: /etc/belfry/store-password
# store_key_file: /etc/belfry/store-key

# trusted_proxy: [10.0.0.0/24]
# oidc_issuer: https://id.example.com/realms/staff
# oidc_client_id: belfry
# oidc_client_secret_file: /etc/belfry/oidc-secret
