# Code generated from internal/api by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/part-of: syncd
  name: clustersecretstores.external-secrets.io
spec:
  conversion:
    strategy: None
  group: external-secrets.io
  names:
    categories:
    - external-secrets
    kind: ClusterSecretStore
    listKind: ClusterSecretStoreList
    plural: clustersecretstores
    shortNames:
    - css
    singular: clustersecretstore
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.capabilities
      name: Capabilities
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: ClusterSecretStore says how many namespaces reach a secret manager.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: StoreSpec configures a store of either kind.
            properties:
              conditions:
                description: The namespaces that may use a ClusterSecretStore. One
                  match is enough; without any, all may.
                items:
                  description: NamespaceCondition admits the namespaces that any of
                    its fields match.
                  properties:
                    namespaceRegexes:
                      description: Admits by RE2 expressions. One without an anchor
                        must match the whole name.
                      items:
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an RE2 expression
                          rule: '''''.matches(self) in [true, false]'
                      maxItems: 64
                      type: array
                    namespaceSelector:
                      description: Admits by labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    namespaces:
                      description: Admits by exact name.
                      items:
                        description: NamespaceName is the name of a namespace.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      type: array
                  type: object
                maxItems: 128
                type: array
              controller:
                description: Only the daemon with this --controller-class serves the
                  store. If empty, every daemon does.
                type: string
              provider:
                description: The secret manager and how to authenticate to it.
                maxProperties: 1
                minProperties: 1
                properties:
                  akeyless:
                    description: Akeyless.
                    properties:
                      akeylessGWApiURL:
                        description: The API or a gateway, such as https://api.akeyless.io.
                        type: string
                      authSecretRef:
                        description: How to authenticate.
                        properties:
                          kubernetesAuth:
                            description: A Kubernetes token. Wins over secretRef.
                            properties:
                              accessID:
                                description: The auth method's access ID.
                                type: string
                              k8sConfName:
                                description: Name of the gateway's Kubernetes auth
                                  config.
                                type: string
                              secretRef:
                                description: A stored token. The key defaults to token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                description: ServiceAccount to mint the token for.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - accessID
                            - k8sConfName
                            type: object
                          secretRef:
                            description: An access key or a cloud identity.
                            properties:
                              accessID:
                                description: The auth method's access ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessType:
                                description: One of api_key, access_key, aws_iam,
                                  gcp and azure_ad.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessTypeParam:
                                description: The access key, the Google audience or
                                  the Azure object ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccountRef:
                            description: Azure workload identity for the access type
                              azure_ad.
                            properties:
                              audiences:
                                description: Audiences to put into the token.
                                items:
                                  type: string
                                type: array
                              name:
                                description: Name of the ServiceAccount.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: Where to find certificates to trust.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      ignoreCache:
                        description: Read past the gateway's cache.
                        type: boolean
                    required:
                    - akeylessGWApiURL
                    - authSecretRef
                    type: object
                  alibaba:
                    description: Alibaba Cloud KMS.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          rrsa:
                            description: With a token file of the daemon's pod, as
                              a RAM role. Wins over secretRef.
                            properties:
                              oidcProviderArn:
                                description: ARN of the cluster's OIDC provider.
                                type: string
                              oidcTokenFilePath:
                                description: The token file.
                                type: string
                              roleArn:
                                description: ARN of the role.
                                type: string
                              sessionName:
                                description: Name of the role session.
                                type: string
                            required:
                            - oidcProviderArn
                            - oidcTokenFilePath
                            - roleArn
                            - sessionName
                            type: object
                          secretRef:
                            description: With an AccessKey pair.
                            properties:
                              accessKeyIDSecretRef:
                                description: The AccessKey ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessKeySecretSecretRef:
                                description: The AccessKey secret.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessKeyIDSecretRef
                            - accessKeySecretSecretRef
                            type: object
                        type: object
                      regionID:
                        description: Region of the secrets, such as cn-hangzhou.
                        type: string
                    required:
                    - auth
                    - regionID
                    type: object
                  aws:
                    description: AWS Secrets Manager, Parameter Store or Certificate
                      Manager.
                    properties:
                      additionalRoles:
                        description: ARNs of roles to assume in order, before role.
                        items:
                          type: string
                        type: array
                      auth:
                        description: The first credentials. Without any, the daemon's
                          own are used.
                        properties:
                          jwt:
                            description: The IAM role of a ServiceAccount (IRSA).
                            properties:
                              serviceAccountRef:
                                description: A ServiceAccount annotated with eks.amazonaws.com/role-arn.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          secretRef:
                            description: Access keys from Secrets.
                            properties:
                              accessKeyIDSecretRef:
                                description: The access key ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretAccessKeySecretRef:
                                description: The secret access key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              sessionTokenSecretRef:
                                description: The session token, if the key is temporary.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      customSessionTags:
                        additionalProperties:
                          type: string
                        description: More session tags, under sessionTagsPolicy Custom.
                        type: object
                        x-kubernetes-validations:
                        - message: esoNamespace, esoStoreName and esoStoreKind are
                            reserved keys
                          rule: '!(''esoNamespace'' in self || ''esoStoreName'' in
                            self || ''esoStoreKind'' in self)'
                      externalID:
                        description: Sent when assuming role.
                        type: string
                      prefix:
                        description: Put in front of every key, with no separator.
                        type: string
                      region:
                        description: Its region, such as eu-west-1.
                        type: string
                      role:
                        description: ARN of the role to assume last.
                        type: string
                      secretsManager:
                        description: How pushed secrets are deleted.
                        properties:
                          forceDeleteWithoutRecovery:
                            description: Delete at once and for good.
                            type: boolean
                          recoveryWindowInDays:
                            description: Days in which it can be restored, from 7
                              to 30. The default is 30.
                            format: int64
                            type: integer
                        type: object
                      service:
                        description: Which service holds the secrets.
                        enum:
                        - SecretsManager
                        - ParameterStore
                        - CertificateManager
                        type: string
                      sessionTags:
                        description: Tags for the session of role, under sessionTagsPolicy
                          None.
                        items:
                          description: AWSTag is one session tag.
                          properties:
                            key:
                              description: The tag's name.
                              type: string
                            value:
                              description: Its value.
                              type: string
                          required:
                          - key
                          - value
                          type: object
                        type: array
                      sessionTagsPolicy:
                        default: None
                        description: Simple tags the session with the namespace and
                          store instead; Custom adds customSessionTags.
                        enum:
                        - None
                        - Simple
                        - Custom
                        type: string
                      transitiveTagKeys:
                        description: Session tags that pass on to later roles.
                        items:
                          type: string
                        type: array
                    required:
                    - region
                    - service
                    type: object
                  azurekv:
                    description: Azure Key Vault.
                    properties:
                      authSecretRef:
                        description: The application's IDs and credentials.
                        properties:
                          clientCertificate:
                            description: Its certificate and RSA key, in PEM or PKCS#12
                              without a password.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientId:
                            description: Its client ID.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientSecret:
                            description: Its client secret.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          tenantId:
                            description: Its tenant.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      authType:
                        default: ServicePrincipal
                        description: How to authenticate to Microsoft Entra.
                        enum:
                        - ServicePrincipal
                        - ManagedIdentity
                        - WorkloadIdentity
                        type: string
                      customCloudConfig:
                        description: Endpoints of a private cloud. Required for AzureStackCloud.
                        properties:
                          activeDirectoryEndpoint:
                            description: URL of the authentication service.
                            type: string
                          keyVaultDNSSuffix:
                            description: The domain of the vaults.
                            type: string
                          keyVaultEndpoint:
                            description: The audience of Key Vault tokens.
                            type: string
                          resourceManagerEndpoint:
                            description: Not used.
                            type: string
                        required:
                        - activeDirectoryEndpoint
                        type: object
                      environmentType:
                        default: PublicCloud
                        description: The Azure cloud that holds the vault.
                        enum:
                        - PublicCloud
                        - USGovernmentCloud
                        - ChinaCloud
                        - GermanCloud
                        - AzureStackCloud
                        type: string
                      identityId:
                        description: 'For ManagedIdentity: the client ID of a user-assigned
                          identity.'
                        type: string
                      serviceAccountRef:
                        description: 'For WorkloadIdentity: the federated account.
                          Defaults to the daemon''s own.'
                        properties:
                          audiences:
                            description: Audiences to put into the token.
                            items:
                              type: string
                            type: array
                          name:
                            description: Name of the ServiceAccount.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only; defaults
                              to the consumer's.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      tenantId:
                        description: The Entra tenant.
                        type: string
                      useAzureSDK:
                        default: false
                        description: Gives metadata and keys in the form of ESO's
                          newer Azure client.
                        type: boolean
                      vaultUrl:
                        description: URL of the vault, such as https://NAME.vault.azure.net.
                        type: string
                    required:
                    - vaultUrl
                    type: object
                  bitwardensecretsmanager:
                    description: Bitwarden Secrets Manager.
                    properties:
                      apiURL:
                        description: Bitwarden's API. Defaults to the US cloud.
                        type: string
                      auth:
                        description: How to authenticate.
                        properties:
                          secretRef:
                            description: Credentials in a Secret.
                            properties:
                              credentials:
                                description: A machine account's access token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - credentials
                            type: object
                        required:
                        - secretRef
                        type: object
                      bitwardenServerSDKURL:
                        description: URL of the bridge server, bitwarden-sdk-server.
                        type: string
                      caBundle:
                        description: Certificates to trust for the bridge server.
                        type: string
                      caProvider:
                        description: Where to find such certificates.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      identityURL:
                        description: Bitwarden's identity service. Defaults to the
                          US cloud.
                        type: string
                      organizationID:
                        description: ID of the organization.
                        type: string
                      projectID:
                        description: ID of the project in which names are looked up.
                        type: string
                    required:
                    - auth
                    - organizationID
                    - projectID
                    type: object
                  conjur:
                    description: CyberArk Conjur.
                    properties:
                      auth:
                        description: 'How to authenticate: the first of apikey, jwt
                          and cert.'
                        minProperties: 1
                        properties:
                          apikey:
                            description: A login and its API key.
                            properties:
                              account:
                                description: The Conjur account.
                                type: string
                              apiKeyRef:
                                description: Its API key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              userRef:
                                description: The login of a user or host.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - account
                            - apiKeyRef
                            - userRef
                            type: object
                          cert:
                            description: A TLS client certificate.
                            properties:
                              account:
                                description: The Conjur account.
                                type: string
                              clientCertRef:
                                description: The PEM certificate.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientKeyRef:
                                description: Its PEM private key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              hostId:
                                description: The host, if the credential does not
                                  name it.
                                type: string
                              serviceID:
                                description: The authenticator's service ID.
                                type: string
                            required:
                            - account
                            - clientCertRef
                            - clientKeyRef
                            - serviceID
                            type: object
                          jwt:
                            description: A JSON Web Token.
                            properties:
                              account:
                                description: The Conjur account.
                                type: string
                              hostId:
                                description: The host, if the credential does not
                                  name it.
                                type: string
                              secretRef:
                                description: A stored token, if there is no serviceAccountRef.
                                  The key defaults to token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                description: The ServiceAccount to mint a token for.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              serviceID:
                                description: The authenticator's service ID.
                                type: string
                            required:
                            - account
                            - serviceID
                            type: object
                        type: object
                      caBundle:
                        description: Certificates to trust.
                        type: string
                      caProvider:
                        description: Where to find certificates to trust.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      url:
                        description: The server's URL.
                        type: string
                    required:
                    - auth
                    - url
                    type: object
                  crd:
                    description: Kubernetes objects of any one kind.
                    properties:
                      auth:
                        description: How to authenticate.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          cert:
                            description: A client certificate.
                            properties:
                              clientCert:
                                description: The PEM certificate.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientKey:
                                description: Its PEM private key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            description: A ServiceAccount of this cluster to mint
                              tokens for.
                            properties:
                              audiences:
                                description: Audiences to put into the token.
                                items:
                                  type: string
                                type: array
                              name:
                                description: Name of the ServiceAccount.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              serviceAccount:
                                description: The v1alpha1 spelling of the other fields.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: name is required
                              rule: has(self.name) || has(self.serviceAccount)
                          token:
                            description: A stored token.
                            properties:
                              bearerToken:
                                description: The token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      authRef:
                        description: A kubeconfig with inline credentials, in place
                          of server and auth.
                        properties:
                          key:
                            description: Key within the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only; defaults
                              to the consumer's.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      resource:
                        description: The kind to read. Secrets are refused.
                        properties:
                          group:
                            description: Its API group, which is empty for the core
                              group.
                            type: string
                          kind:
                            description: Its name, such as ConfigMap.
                            minLength: 1
                            type: string
                          version:
                            description: Its version.
                            minLength: 1
                            type: string
                        required:
                        - group
                        - kind
                        - version
                        type: object
                      server:
                        description: The API server. Ignored with authRef.
                        properties:
                          caBundle:
                            description: PEM certificates to trust.
                            format: byte
                            type: string
                          caProvider:
                            description: An object that holds such certificates.
                            properties:
                              key:
                                description: Key within that object.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of that object.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              type:
                                description: Kind of object that holds them.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                            required:
                            - name
                            - type
                            type: object
                          url:
                            default: kubernetes.default
                            description: Its URL or host.
                            type: string
                        type: object
                      whitelist:
                        description: Limits what may be read.
                        properties:
                          rules:
                            description: One rule must match in all its parts. Without
                              any, all is allowed.
                            items:
                              description: CRDRule allows the reads that its RE2 expressions
                                match.
                              properties:
                                name:
                                  description: Matches the object's name.
                                  type: string
                                namespace:
                                  description: Matches its namespace. Cluster stores
                                    only.
                                  type: string
                                properties:
                                  description: One of these must match the property
                                    that is read.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            type: array
                        type: object
                    required:
                    - resource
                    type: object
                    x-kubernetes-validations:
                    - message: set either auth or authRef
                      rule: has(self.auth) != has(self.authRef)
                  doppler:
                    description: Doppler.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          oidcConfig:
                            description: A service account identity that trusts the
                              cluster.
                            properties:
                              expirationSeconds:
                                default: 600
                                description: Lifetime of the minted token.
                                format: int64
                                type: integer
                              identity:
                                description: ID of the Doppler service account identity.
                                type: string
                              serviceAccountRef:
                                description: ServiceAccount to mint the token for.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - identity
                            - serviceAccountRef
                            type: object
                          secretRef:
                            description: A token in a Secret.
                            properties:
                              dopplerToken:
                                description: The token. The key defaults to dopplerToken.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - dopplerToken
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set either secretRef or oidcConfig
                          rule: has(self.secretRef) != has(self.oidcConfig)
                      config:
                        description: The config. A service token implies it.
                        type: string
                      format:
                        description: Makes find give one file, DOPPLER_SECRETS_FILE,
                          in this format.
                        enum:
                        - json
                        - dotnet-json
                        - env
                        - yaml
                        - docker
                        type: string
                      nameTransformer:
                        description: Respells the names that find gives.
                        enum:
                        - upper-camel
                        - camel
                        - lower-snake
                        - tf-var
                        - dotnet-env
                        - lower-kebab
                        type: string
                      project:
                        description: The project. A service token implies it.
                        type: string
                    required:
                    - auth
                    type: object
                  fake:
                    description: Values written in the store itself, for trying things
                      out.
                    properties:
                      data:
                        description: The secrets.
                        items:
                          description: FakeEntry is one version of one secret.
                          properties:
                            key:
                              description: The secret's name.
                              type: string
                            value:
                              description: Its value.
                              type: string
                            valueMap:
                              additionalProperties:
                                type: string
                              description: The members of a JSON value, as older API
                                versions spelt it.
                              type: object
                            version:
                              description: The version that a reader must ask for.
                              type: string
                          required:
                          - key
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .value
                            message: value is required
                            rule: has(self.value) || has(self.valueMap)
                        type: array
                      validationResult:
                        description: 'What the store''s check answers: 0 ready, 1
                          unknown, 2 error.'
                        type: integer
                    required:
                    - data
                    type: object
                  gcpsm:
                    description: Google Secret Manager.
                    properties:
                      auth:
                        description: How to authenticate. Empty means the daemon's
                          own identity.
                        properties:
                          secretRef:
                            description: A service account key file.
                            properties:
                              secretAccessKeySecretRef:
                                description: The key file, in JSON.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          workloadIdentity:
                            description: A ServiceAccount of a GKE cluster.
                            properties:
                              clusterLocation:
                                description: The cluster's region or zone. Defaults
                                  to the metadata server's answer.
                                type: string
                              clusterName:
                                description: The cluster's name. Defaults to the metadata
                                  server's answer.
                                type: string
                              clusterProjectID:
                                description: The cluster's project. Defaults to the
                                  metadata server's answer.
                                type: string
                              serviceAccountRef:
                                description: The ServiceAccount.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - serviceAccountRef
                            type: object
                          workloadIdentityFederation:
                            description: An identity that a workload identity pool
                              trusts.
                            properties:
                              audience:
                                description: Full name of the pool's provider, from
                                  //iam.googleapis.com/ on.
                                type: string
                              awsSecurityCredentials:
                                description: 'Source: AWS access keys.'
                                properties:
                                  awsCredentialsSecretRef:
                                    description: Secret with aws_access_key_id, aws_secret_access_key
                                      and perhaps aws_session_token.
                                    properties:
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  region:
                                    description: AWS region to sign for.
                                    maxLength: 50
                                    minLength: 1
                                    pattern: ^[a-z0-9-]+$
                                    type: string
                                required:
                                - awsCredentialsSecretRef
                                - region
                                type: object
                              credConfig:
                                description: 'Source: an external_account file in
                                  a ConfigMap.'
                                properties:
                                  key:
                                    description: Key within the ConfigMap.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the ConfigMap.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              externalTokenEndpoint:
                                description: The URL that credConfig may fetch its
                                  token from.
                                type: string
                              gcpServiceAccountEmail:
                                description: Google service account to impersonate.
                                minLength: 1
                                pattern: ^.*@.*\.iam\.gserviceaccount\.com$
                                type: string
                              serviceAccountRef:
                                description: 'Source: a ServiceAccount''s token.'
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                        type: object
                      location:
                        description: Region of regional secrets. Empty means global
                          ones.
                        type: string
                      projectID:
                        description: Project that holds the secrets. Defaults to the
                          cluster's.
                        type: string
                      secretVersionSelectionPolicy:
                        default: LatestOrFail
                        description: LatestOrFetch falls back to the newest enabled
                          version; LatestOrFail does not.
                        type: string
                    type: object
                  github:
                    description: GitHub Actions secrets, for pushing.
                    properties:
                      appID:
                        description: The App's ID.
                        format: int64
                        type: integer
                      auth:
                        description: How to authenticate.
                        properties:
                          privateKey:
                            description: The App's private key, in PEM.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        required:
                        - privateKey
                        type: object
                      environment:
                        description: Push to this environment of the repository.
                        type: string
                      installationID:
                        description: The installation's ID.
                        format: int64
                        type: integer
                      orgSecretVisibility:
                        description: Which repositories see an organization's secret.
                          Defaults to what it has, or all.
                        enum:
                        - all
                        - private
                        type: string
                      organization:
                        description: The organization, or the owner of the repository.
                        type: string
                      repository:
                        description: Push to this repository and not to the organization.
                        type: string
                      uploadURL:
                        description: Has no effect.
                        type: string
                      url:
                        default: https://github.com/
                        description: GitHub, or an Enterprise server.
                        type: string
                    required:
                    - appID
                    - auth
                    - installationID
                    - organization
                    type: object
                  gitlab:
                    description: GitLab CI/CD variables.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          SecretRef:
                            description: Credentials in a Secret. The name starts
                              with a capital.
                            properties:
                              accessToken:
                                description: A personal, project or group access token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        required:
                        - SecretRef
                        type: object
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: Where to find certificates to trust.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      environment:
                        description: Environment scope to prefer over *.
                        type: string
                      groupIDs:
                        description: Groups to fall back on; a later one overrides
                          an earlier one.
                        items:
                          type: string
                        type: array
                      inheritFromGroups:
                        description: Fall back on the groups above the project. Excludes
                          groupIDs.
                        type: boolean
                      projectID:
                        description: ID or full path of the project.
                        type: string
                      url:
                        description: The GitLab instance. Defaults to https://gitlab.com.
                        type: string
                    required:
                    - auth
                    type: object
                  ibm:
                    description: IBM Cloud Secrets Manager.
                    properties:
                      auth:
                        description: How to authenticate to IAM.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          containerAuth:
                            description: With a token file of the daemon's pod, as
                              a trusted profile.
                            properties:
                              iamEndpoint:
                                description: URL of IAM. Defaults to https://iam.cloud.ibm.com.
                                type: string
                              profile:
                                description: Name of the trusted profile.
                                type: string
                              tokenLocation:
                                description: The token file. Defaults to /var/run/secrets/tokens/vault-token.
                                type: string
                            required:
                            - profile
                            type: object
                          secretRef:
                            description: With an API key.
                            properties:
                              iamEndpoint:
                                description: URL of IAM. Defaults to https://iam.cloud.ibm.com.
                                type: string
                              secretApiKeySecretRef:
                                description: The API key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      serviceUrl:
                        description: URL of the Secrets Manager instance.
                        type: string
                    required:
                    - auth
                    type: object
                  infisical:
                    description: Infisical.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          awsAuthCredentials:
                            description: The daemon's AWS identity.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          azureAuthCredentials:
                            description: The daemon's Azure managed identity.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              resource:
                                description: Audience of the Entra token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          gcpIamAuthCredentials:
                            description: A Google service account key in the daemon's
                              pod.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountKeyFilePath:
                                description: Path of the key file.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - serviceAccountKeyFilePath
                            type: object
                          gcpIdTokenAuthCredentials:
                            description: The daemon's Google identity.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          jwtAuthCredentials:
                            description: A stored JSON Web Token.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              jwt:
                                description: The JWT.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - jwt
                            type: object
                          kubernetesAuthCredentials:
                            description: A ServiceAccount token in the daemon's pod.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountTokenPath:
                                description: Path of the token file. Defaults to the
                                  pod's own token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          ldapAuthCredentials:
                            description: A directory user's password.
                            properties:
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapPassword:
                                description: The password.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapUsername:
                                description: The user name.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - ldapPassword
                            - ldapUsername
                            type: object
                          ociAuthCredentials:
                            description: An Oracle Cloud API key.
                            properties:
                              fingerprint:
                                description: The key's fingerprint.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              identityId:
                                description: ID of the machine identity.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKey:
                                description: The key in PEM.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKeyPassphrase:
                                description: The key's passphrase.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              region:
                                description: The region.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              tenancyId:
                                description: OCID of the tenancy.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              userId:
                                description: OCID of the user.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - identityId
                            - privateKey
                            - region
                            - tenancyId
                            - userId
                            type: object
                          tokenAuthCredentials:
                            description: A ready access token.
                            properties:
                              accessToken:
                                description: The access token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessToken
                            type: object
                          universalAuthCredentials:
                            description: A client ID and secret.
                            properties:
                              clientId:
                                description: The client ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientSecret:
                                description: The client secret.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - clientId
                            - clientSecret
                            type: object
                        type: object
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: Where to find certificates to trust.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      hostAPI:
                        default: https://app.infisical.com/api
                        description: The Infisical instance, with or without /api.
                        type: string
                      secretsScope:
                        description: Which secrets the store reaches.
                        properties:
                          environmentSlug:
                            description: The environment's slug, such as prod.
                            type: string
                          expandSecretReferences:
                            default: true
                            description: Replace references to other secrets by their
                              values.
                            type: boolean
                          organizationSlug:
                            description: The sub-organization to authenticate to.
                            type: string
                          projectSlug:
                            description: The project's slug.
                            type: string
                          recursive:
                            default: false
                            description: Let find descend into subfolders.
                            type: boolean
                          secretsPath:
                            default: /
                            description: The folder of keys that do not start with
                              a slash.
                            type: string
                        required:
                        - environmentSlug
                        - projectSlug
                        type: object
                    required:
                    - auth
                    - secretsScope
                    type: object
                  keepersecurity:
                    description: Keeper Secrets Manager.
                    properties:
                      authRef:
                        description: The application's configuration, as JSON in base64.
                        properties:
                          key:
                            description: Key within the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only; defaults
                              to the consumer's.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      folderID:
                        description: UID of the folder for new records.
                        type: string
                      getByTitleFallback:
                        description: Try a key as a title if no record has it as its
                          UID.
                        type: boolean
                    required:
                    - authRef
                    - folderID
                    type: object
                  kubernetes:
                    description: Secrets of another namespace or cluster.
                    properties:
                      auth:
                        description: How to authenticate.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          cert:
                            description: A client certificate.
                            properties:
                              clientCert:
                                description: The PEM certificate.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientKey:
                                description: Its PEM private key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            description: A ServiceAccount of this cluster to mint
                              tokens for.
                            properties:
                              audiences:
                                description: Audiences to put into the token.
                                items:
                                  type: string
                                type: array
                              name:
                                description: Name of the ServiceAccount.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              serviceAccount:
                                description: The v1alpha1 spelling of the other fields.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: name is required
                              rule: has(self.name) || has(self.serviceAccount)
                          token:
                            description: A stored token.
                            properties:
                              bearerToken:
                                description: The token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      authRef:
                        description: A kubeconfig with inline credentials, in place
                          of server and auth.
                        properties:
                          key:
                            description: Key within the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only; defaults
                              to the consumer's.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      remoteNamespace:
                        default: default
                        description: The namespace that holds the Secrets.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      server:
                        description: The API server. Ignored with authRef.
                        properties:
                          caBundle:
                            description: PEM certificates to trust.
                            format: byte
                            type: string
                          caProvider:
                            description: An object that holds such certificates.
                            properties:
                              key:
                                description: Key within that object.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of that object.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              type:
                                description: Kind of object that holds them.
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                            required:
                            - name
                            - type
                            type: object
                          url:
                            default: kubernetes.default
                            description: Its URL or host.
                            type: string
                        type: object
                    type: object
                  onepassword:
                    description: 1Password Connect.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          secretRef:
                            description: Credentials in a Secret.
                            properties:
                              connectTokenSecretRef:
                                description: The Connect access token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - connectTokenSecretRef
                            type: object
                        required:
                        - secretRef
                        type: object
                      connectHost:
                        description: URL of the Connect server.
                        type: string
                      vaults:
                        additionalProperties:
                          type: integer
                        description: Vault names, each with its rank. The lowest is
                          searched first.
                        type: object
                    required:
                    - auth
                    - connectHost
                    - vaults
                    type: object
                  onepasswordSDK:
                    description: 1Password, as a service account.
                    properties:
                      auth:
                        description: How to authenticate.
                        properties:
                          serviceAccountSecretRef:
                            description: The service account's token.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        required:
                        - serviceAccountSecretRef
                        type: object
                      cache:
                        description: Keeps what was read, to spare the account's quota.
                          Off if absent.
                        properties:
                          maxSize:
                            default: 100
                            description: The most entries.
                            minimum: 1
                            type: integer
                          ttl:
                            default: 5m
                            description: How long an entry is kept.
                            type: string
                        type: object
                      environment:
                        description: ID of an environment to read, in place of a vault.
                        type: string
                      integrationInfo:
                        description: How the daemon names itself to 1Password.
                        properties:
                          name:
                            default: 1Password SDK
                            description: Its name.
                            type: string
                          version:
                            default: v1.0.0
                            description: Its version.
                            type: string
                        type: object
                      vault:
                        description: Title or ID of the vault.
                        type: string
                    required:
                    - auth
                    type: object
                    x-kubernetes-validations:
                    - message: set vault or environment, not both
                      rule: '!(has(self.vault) && has(self.environment))'
                  openBao:
                    description: OpenBao.
                    properties:
                      auth:
                        description: How to authenticate. Without it, no token is
                          sent.
                        properties:
                          appRole:
                            description: A role ID and a secret ID.
                            properties:
                              path:
                                default: approle
                                description: Where the method is mounted.
                                type: string
                              roleId:
                                description: The role ID.
                                type: string
                              roleRef:
                                description: The role ID, if roleId is empty.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                description: The secret ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of roleId and roleRef
                              rule: has(self.roleId) != has(self.roleRef)
                          kubernetes:
                            description: A ServiceAccount token, checked by the cluster.
                            properties:
                              mountPath:
                                default: kubernetes
                                description: Where the method is mounted.
                                type: string
                              role:
                                description: The Vault role.
                                type: string
                              secretRef:
                                description: A stored token, if there is no serviceAccountRef.
                                  The key defaults to token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                description: The ServiceAccount to mint a token for.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          namespace:
                            description: The server's namespace to authenticate to,
                              if it is not the store's.
                            type: string
                          tokenSecretRef:
                            description: A token to use as it is.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            description: A user's password.
                            properties:
                              path:
                                default: userpass
                                description: Where the method is mounted.
                                type: string
                              secretRef:
                                description: The password.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                description: The user's name.
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of tokenSecretRef, appRole, userPass
                            and kubernetes
                          rule: '[has(self.tokenSecretRef), has(self.appRole), has(self.userPass),
                            has(self.kubernetes)].exists_one(set, set)'
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: An object that holds such certificates.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      namespace:
                        description: The namespace within the server.
                        type: string
                      path:
                        description: Where the key-value engine is mounted.
                        type: string
                      server:
                        description: The server's URL, such as https://vault.example.com:8200.
                        type: string
                      version:
                        default: v2
                        description: The version of that engine.
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                    x-kubernetes-validations:
                    - message: set caBundle or caProvider, not both
                      rule: '!(has(self.caBundle) && has(self.caProvider))'
                  oracle:
                    description: Oracle Cloud Vault.
                    properties:
                      auth:
                        description: A user and its API key.
                        properties:
                          secretRef:
                            description: The API key.
                            properties:
                              fingerprint:
                                description: Its fingerprint.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privatekey:
                                description: The RSA key in PEM, without a passphrase.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - privatekey
                            type: object
                          tenancy:
                            description: OCID of the tenancy.
                            type: string
                          user:
                            description: OCID of the user.
                            type: string
                        required:
                        - secretRef
                        - tenancy
                        - user
                        type: object
                      compartment:
                        description: OCID of the secrets' compartment. Needed for
                          find and push.
                        type: string
                      encryptionKey:
                        description: OCID of the key that encrypts pushed secrets.
                        type: string
                      principalType:
                        description: Who authenticates. Defaults to the user in auth,
                          or without one to the node.
                        enum:
                        - ""
                        - UserPrincipal
                        - InstancePrincipal
                        - Workload
                        type: string
                      region:
                        description: Region of the vault, such as eu-frankfurt-1.
                        type: string
                      serviceAccountRef:
                        description: 'For Workload: the account to authenticate as.
                          Defaults to the daemon''s own.'
                        properties:
                          audiences:
                            description: Audiences to put into the token.
                            items:
                              type: string
                            type: array
                          name:
                            description: Name of the ServiceAccount.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only; defaults
                              to the consumer's.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      vault:
                        description: OCID of the vault.
                        type: string
                    required:
                    - region
                    - vault
                    type: object
                  scaleway:
                    description: Scaleway Secret Manager.
                    properties:
                      accessKey:
                        description: The public part of an API key.
                        properties:
                          secretRef:
                            description: Where the value is kept.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          value:
                            description: The value itself.
                            type: string
                        type: object
                      apiUrl:
                        description: The API. Defaults to https://api.scaleway.com.
                        type: string
                      projectId:
                        description: ID of the project.
                        type: string
                      region:
                        description: The region, such as fr-par.
                        type: string
                      secretKey:
                        description: Its secret part.
                        properties:
                          secretRef:
                            description: Where the value is kept.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          value:
                            description: The value itself.
                            type: string
                        type: object
                    required:
                    - accessKey
                    - projectId
                    - region
                    - secretKey
                    type: object
                  secretserver:
                    description: Delinea Secret Server.
                    properties:
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: Where to find certificates to trust.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      domain:
                        description: The user's directory domain.
                        type: string
                      password:
                        description: The user's password.
                        properties:
                          secretRef:
                            description: Where the value is kept.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          value:
                            description: The value itself.
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set either value or secretRef
                          rule: has(self.value) != has(self.secretRef)
                      serverURL:
                        description: URL of the server, or of the Delinea Platform.
                        type: string
                      token:
                        description: An access token. Wins over username.
                        properties:
                          secretRef:
                            description: Where the value is kept.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          value:
                            description: The value itself.
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set either value or secretRef
                          rule: has(self.value) != has(self.secretRef)
                      username:
                        description: The user's name.
                        properties:
                          secretRef:
                            description: Where the value is kept.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          value:
                            description: The value itself.
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set either value or secretRef
                          rule: has(self.value) != has(self.secretRef)
                    required:
                    - serverURL
                    type: object
                    x-kubernetes-validations:
                    - message: set token, or both username and password
                      rule: has(self.token) || (has(self.username) && has(self.password))
                  vault:
                    description: HashiCorp Vault.
                    properties:
                      auth:
                        description: How to authenticate; of several methods the first
                          listed here is used. Without any, no token is sent.
                        properties:
                          appRole:
                            description: A role ID and a secret ID.
                            properties:
                              path:
                                default: approle
                                description: Where the method is mounted.
                                type: string
                              roleId:
                                description: The role ID.
                                type: string
                              roleRef:
                                description: The role ID, if roleId is empty.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                description: The secret ID.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                          cert:
                            description: A TLS client certificate.
                            properties:
                              clientCert:
                                description: The PEM certificate.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              path:
                                default: cert
                                description: Where the method is mounted.
                                type: string
                              secretRef:
                                description: Its PEM private key.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              vaultRole:
                                description: The certificate role. Defaults to any
                                  that matches.
                                type: string
                            type: object
                          gcp:
                            description: A Google Cloud identity.
                            properties:
                              location:
                                description: The location of the cluster, if workloadIdentity
                                  does not name it.
                                type: string
                              path:
                                default: gcp
                                description: Where the method is mounted.
                                type: string
                              projectID:
                                description: The project of the cluster, if workloadIdentity
                                  does not name it.
                                type: string
                              role:
                                description: The Vault role.
                                type: string
                              secretRef:
                                description: A service account key.
                                properties:
                                  secretAccessKeySecretRef:
                                    description: The key file, in JSON.
                                    properties:
                                      key:
                                        description: Key within the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              serviceAccountRef:
                                description: 'Has no effect: without secretRef and
                                  workloadIdentity, the daemon''s own identity is
                                  used.'
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              workloadIdentity:
                                description: A ServiceAccount that is bound to a Google
                                  service account.
                                properties:
                                  clusterLocation:
                                    description: The cluster's region or zone. Defaults
                                      to the metadata server's answer.
                                    type: string
                                  clusterName:
                                    description: The cluster's name. Defaults to the
                                      metadata server's answer.
                                    type: string
                                  clusterProjectID:
                                    description: The cluster's project. Defaults to
                                      the metadata server's answer.
                                    type: string
                                  serviceAccountRef:
                                    description: The ServiceAccount.
                                    properties:
                                      audiences:
                                        description: Audiences to put into the token.
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        description: Name of the ServiceAccount.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                            required:
                            - role
                            type: object
                          iam:
                            description: An AWS identity.
                            properties:
                              externalID:
                                description: The external ID for that role.
                                type: string
                              jwt:
                                description: A ServiceAccount that is annotated with
                                  an AWS role.
                                properties:
                                  serviceAccountRef:
                                    description: A ServiceAccount annotated with eks.amazonaws.com/role-arn.
                                    properties:
                                      audiences:
                                        description: Audiences to put into the token.
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        description: Name of the ServiceAccount.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                type: object
                              path:
                                description: Where the method is mounted. Defaults
                                  to aws.
                                type: string
                              region:
                                description: The region of STS. Defaults to us-east-1.
                                type: string
                              role:
                                description: An AWS role to assume first.
                                type: string
                              secretRef:
                                description: Access keys, if there is no jwt.
                                properties:
                                  accessKeyIDSecretRef:
                                    description: The access key ID.
                                    properties:
                                      key:
                                        description: Key within the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  secretAccessKeySecretRef:
                                    description: The secret access key.
                                    properties:
                                      key:
                                        description: Key within the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  sessionTokenSecretRef:
                                    description: The session token, if the key is
                                      temporary.
                                    properties:
                                      key:
                                        description: Key within the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              vaultAwsIamServerID:
                                description: The value of the X-Vault-AWS-IAM-Server-ID
                                  header.
                                type: string
                              vaultRole:
                                description: The Vault role.
                                type: string
                            required:
                            - vaultRole
                            type: object
                          jwt:
                            description: A JSON Web Token.
                            properties:
                              kubernetesServiceAccountToken:
                                description: A token to mint, if there is no secretRef.
                                properties:
                                  audiences:
                                    description: Audiences beside those of serviceAccountRef.
                                      Defaults to vault.
                                    items:
                                      type: string
                                    type: array
                                  expirationSeconds:
                                    description: Its lifetime. Defaults to 600.
                                    format: int64
                                    type: integer
                                  serviceAccountRef:
                                    description: Whose token it is.
                                    properties:
                                      audiences:
                                        description: Audiences to put into the token.
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        description: Name of the ServiceAccount.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: Its namespace. Cluster stores
                                          only; defaults to the consumer's.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                              path:
                                default: jwt
                                description: Where the method is mounted.
                                type: string
                              role:
                                description: The Vault role. Defaults to the mount's
                                  default role.
                                type: string
                              secretRef:
                                description: A stored token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          kubernetes:
                            description: A ServiceAccount token, checked by the cluster.
                            properties:
                              mountPath:
                                default: kubernetes
                                description: Where the method is mounted.
                                type: string
                              role:
                                description: The Vault role.
                                type: string
                              secretRef:
                                description: A stored token, if there is no serviceAccountRef.
                                  The key defaults to token.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                description: The ServiceAccount to mint a token for.
                                properties:
                                  audiences:
                                    description: Audiences to put into the token.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: Name of the ServiceAccount.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          ldap:
                            description: A directory user's password.
                            properties:
                              path:
                                default: ldap
                                description: Where the method is mounted.
                                type: string
                              secretRef:
                                description: The password.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                description: The user's name.
                                type: string
                            required:
                            - username
                            type: object
                          namespace:
                            description: The server's namespace to authenticate to,
                              if it is not the store's.
                            type: string
                          tokenSecretRef:
                            description: A token to use as it is.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            description: A Vault user's password.
                            properties:
                              path:
                                default: userpass
                                description: Where the method is mounted.
                                type: string
                              secretRef:
                                description: The password.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                description: The user's name.
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: An object that holds such certificates.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      checkAndSet:
                        description: 'Accepted for compatibility: writes to version
                          2 always use check-and-set.'
                        properties:
                          required:
                            description: Whether the mount demands check-and-set.
                            type: boolean
                        type: object
                      forwardInconsistent:
                        description: With readYourWrites, has a replica that lags
                          pass the request to the active node.
                        type: boolean
                      headers:
                        additionalProperties:
                          type: string
                        description: Headers to add to every request.
                        type: object
                      namespace:
                        description: The namespace within the server.
                        type: string
                      path:
                        description: Where the key-value engine is mounted.
                        type: string
                      readYourWrites:
                        description: Has a replica answer only once it has seen this
                          store's writes.
                        type: boolean
                      server:
                        description: The server's URL, such as https://vault.example.com:8200.
                        type: string
                      tls:
                        description: A client certificate, for a server that demands
                          one.
                        properties:
                          certSecretRef:
                            description: The PEM certificate. The key defaults to
                              tls.crt.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          keySecretRef:
                            description: Its PEM private key. The key defaults to
                              tls.key.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      version:
                        default: v2
                        description: The version of that engine.
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                  webhook:
                    description: Any HTTP service.
                    properties:
                      auth:
                        description: Authentication that headers cannot express.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          ntlm:
                            description: Windows NTLM.
                            properties:
                              passwordSecret:
                                description: The password.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              usernameSecret:
                                description: The user's name.
                                properties:
                                  key:
                                    description: Key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    description: Its namespace. Cluster stores only;
                                      defaults to the consumer's.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - passwordSecret
                            - usernameSecret
                            type: object
                        type: object
                      body:
                        description: A template of the body.
                        type: string
                      caBundle:
                        description: PEM certificates to trust.
                        format: byte
                        type: string
                      caProvider:
                        description: An object that holds such certificates.
                        properties:
                          key:
                            description: Key within that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of that object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            description: Its namespace. Cluster stores only.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            description: Kind of object that holds them.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      headers:
                        additionalProperties:
                          type: string
                        description: Headers, whose values are templates.
                        type: object
                      method:
                        description: The HTTP method. Defaults to GET, and to POST
                          for a push.
                        type: string
                      result:
                        description: Which part of the reply is the value.
                        properties:
                          jsonPath:
                            description: A template of a JSONPath, such as $.data.value.
                              Defaults to the whole body.
                            type: string
                        type: object
                      secrets:
                        description: Secrets for the templates. Each needs the label
                          external-secrets.io/type=webhook.
                        items:
                          description: WebhookSecret makes a Secret available to templates.
                          properties:
                            name:
                              description: Templates see every key of the Secret as
                                .NAME.KEY.
                              type: string
                            secretRef:
                              description: The Secret. Its key field is ignored.
                              properties:
                                key:
                                  description: Key within the Secret.
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  type: string
                                name:
                                  description: Name of the Secret.
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                namespace:
                                  description: Its namespace. Cluster stores only;
                                    defaults to the consumer's.
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                              type: object
                          required:
                          - name
                          - secretRef
                          type: object
                        type: array
                      timeout:
                        description: How long one request may take.
                        type: string
                      url:
                        description: A template of the URL.
                        type: string
                    required:
                    - url
                    type: object
                  yandexcertificatemanager:
                    description: Yandex Certificate Manager.
                    properties:
                      apiEndpoint:
                        description: Host and port of the cloud's API. Defaults to
                          api.cloud.yandex.net:443.
                        type: string
                      auth:
                        description: How to authenticate. If empty, the node's service
                          account is used.
                        properties:
                          authorizedKeySecretRef:
                            description: An authorized key in JSON.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      caProvider:
                        description: Certificates to trust in place of the system's.
                        properties:
                          certSecretRef:
                            description: The certificates in PEM.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      fetching:
                        description: Whether a key is a secret's ID, which is the
                          default, or its name.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          byID:
                            description: Keys are IDs.
                            type: object
                          byName:
                            description: Keys are names within a folder.
                            properties:
                              folderID:
                                description: The folder that holds the secrets.
                                type: string
                            required:
                            - folderID
                            type: object
                        type: object
                    required:
                    - auth
                    type: object
                  yandexlockbox:
                    description: Yandex Lockbox.
                    properties:
                      apiEndpoint:
                        description: Host and port of the cloud's API. Defaults to
                          api.cloud.yandex.net:443.
                        type: string
                      auth:
                        description: How to authenticate. If empty, the node's service
                          account is used.
                        properties:
                          authorizedKeySecretRef:
                            description: An authorized key in JSON.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      caProvider:
                        description: Certificates to trust in place of the system's.
                        properties:
                          certSecretRef:
                            description: The certificates in PEM.
                            properties:
                              key:
                                description: Key within the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: Its namespace. Cluster stores only; defaults
                                  to the consumer's.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      fetching:
                        description: Whether a key is a secret's ID, which is the
                          default, or its name.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          byID:
                            description: Keys are IDs.
                            type: object
                          byName:
                            description: Keys are names within a folder.
                            properties:
                              folderID:
                                description: The folder that holds the secrets.
                                type: string
                            required:
                            - folderID
                            type: object
                        type: object
                    required:
                    - auth
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
              refreshInterval:
                anyOf:
                - type: integer
                - type: string
                description: Time between checks of the authentication, in seconds
                  or as a duration.
                pattern: ^([0-9]+|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must not be negative
                  rule: type(self) == string || self >= 0
              retrySettings:
                description: How a failed request is retried within one sync.
                properties:
                  maxRetries:
                    description: The most retries; for aws and oracle, the most attempts.
                      0 means no retry.
                    format: int32
                    type: integer
                  retryInterval:
                    description: The pause between attempts.
                    type: string
                type: object
            required:
            - provider
            type: object
          status:
            default:
              observedGeneration: -1
            description: StoreStatus reports on the last check of a store.
            properties:
              capabilities:
                description: ReadOnly, WriteOnly or ReadWrite.
                type: string
              conditions:
                description: The outcome of the check.
                items:
                  description: Condition says whether the last attempt worked and,
                    if not, why.
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The outcome for people, with the cause of a failure.
                      type: string
                    observedGeneration:
                      description: The generation that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The outcome in one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: Ready, which every kind has, or one that the kind
                        adds.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.capabilities
      name: Capabilities
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              conditions:
                items:
                  properties:
                    namespaceRegexes:
                      items:
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an RE2 expression
                          rule: '''''.matches(self) in [true, false]'
                      maxItems: 64
                      type: array
                    namespaceSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    namespaces:
                      items:
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      type: array
                  type: object
                maxItems: 128
                type: array
              controller:
                type: string
              provider:
                maxProperties: 1
                minProperties: 1
                properties:
                  akeyless:
                    properties:
                      akeylessGWApiURL:
                        type: string
                      authSecretRef:
                        properties:
                          kubernetesAuth:
                            properties:
                              accessID:
                                type: string
                              k8sConfName:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - accessID
                            - k8sConfName
                            type: object
                          secretRef:
                            properties:
                              accessID:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessType:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessTypeParam:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccountRef:
                            properties:
                              audiences:
                                items:
                                  type: string
                                type: array
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      ignoreCache:
                        type: boolean
                    required:
                    - akeylessGWApiURL
                    - authSecretRef
                    type: object
                  alibaba:
                    properties:
                      auth:
                        properties:
                          rrsa:
                            properties:
                              oidcProviderArn:
                                type: string
                              oidcTokenFilePath:
                                type: string
                              roleArn:
                                type: string
                              sessionName:
                                type: string
                            required:
                            - oidcProviderArn
                            - oidcTokenFilePath
                            - roleArn
                            - sessionName
                            type: object
                          secretRef:
                            properties:
                              accessKeyIDSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessKeySecretSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessKeyIDSecretRef
                            - accessKeySecretSecretRef
                            type: object
                        type: object
                      regionID:
                        type: string
                    required:
                    - auth
                    - regionID
                    type: object
                  aws:
                    properties:
                      additionalRoles:
                        items:
                          type: string
                        type: array
                      auth:
                        properties:
                          jwt:
                            properties:
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          secretRef:
                            properties:
                              accessKeyIDSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretAccessKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              sessionTokenSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      customSessionTags:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-validations:
                        - message: esoNamespace, esoStoreName and esoStoreKind are
                            reserved keys
                          rule: '!(''esoNamespace'' in self || ''esoStoreName'' in
                            self || ''esoStoreKind'' in self)'
                      externalID:
                        type: string
                      prefix:
                        type: string
                      region:
                        type: string
                      role:
                        type: string
                      secretsManager:
                        properties:
                          forceDeleteWithoutRecovery:
                            type: boolean
                          recoveryWindowInDays:
                            format: int64
                            type: integer
                        type: object
                      service:
                        enum:
                        - SecretsManager
                        - ParameterStore
                        - CertificateManager
                        type: string
                      sessionTags:
                        items:
                          properties:
                            key:
                              type: string
                            value:
                              type: string
                          required:
                          - key
                          - value
                          type: object
                        type: array
                      sessionTagsPolicy:
                        default: None
                        enum:
                        - None
                        - Simple
                        - Custom
                        type: string
                      transitiveTagKeys:
                        items:
                          type: string
                        type: array
                    required:
                    - region
                    - service
                    type: object
                  azurekv:
                    properties:
                      authSecretRef:
                        properties:
                          clientCertificate:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientId:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientSecret:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          tenantId:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      authType:
                        default: ServicePrincipal
                        enum:
                        - ServicePrincipal
                        - ManagedIdentity
                        - WorkloadIdentity
                        type: string
                      customCloudConfig:
                        properties:
                          activeDirectoryEndpoint:
                            type: string
                          keyVaultDNSSuffix:
                            type: string
                          keyVaultEndpoint:
                            type: string
                          resourceManagerEndpoint:
                            type: string
                        required:
                        - activeDirectoryEndpoint
                        type: object
                      environmentType:
                        default: PublicCloud
                        enum:
                        - PublicCloud
                        - USGovernmentCloud
                        - ChinaCloud
                        - GermanCloud
                        - AzureStackCloud
                        type: string
                      identityId:
                        type: string
                      serviceAccountRef:
                        properties:
                          audiences:
                            items:
                              type: string
                            type: array
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      tenantId:
                        type: string
                      useAzureSDK:
                        default: false
                        type: boolean
                      vaultUrl:
                        type: string
                    required:
                    - vaultUrl
                    type: object
                  doppler:
                    properties:
                      auth:
                        properties:
                          oidcConfig:
                            properties:
                              expirationSeconds:
                                default: 600
                                format: int64
                                type: integer
                              identity:
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - identity
                            - serviceAccountRef
                            type: object
                          secretRef:
                            properties:
                              dopplerToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - dopplerToken
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set either secretRef or oidcConfig
                          rule: has(self.secretRef) != has(self.oidcConfig)
                      config:
                        type: string
                      format:
                        enum:
                        - json
                        - dotnet-json
                        - env
                        - yaml
                        - docker
                        type: string
                      nameTransformer:
                        enum:
                        - upper-camel
                        - camel
                        - lower-snake
                        - tf-var
                        - dotnet-env
                        - lower-kebab
                        type: string
                      project:
                        type: string
                    required:
                    - auth
                    type: object
                  fake:
                    properties:
                      data:
                        items:
                          properties:
                            key:
                              type: string
                            value:
                              type: string
                            valueMap:
                              additionalProperties:
                                type: string
                              type: object
                            version:
                              type: string
                          required:
                          - key
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .value
                            message: value is required
                            rule: has(self.value) || has(self.valueMap)
                        type: array
                      validationResult:
                        type: integer
                    required:
                    - data
                    type: object
                  gcpsm:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              secretAccessKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          workloadIdentity:
                            properties:
                              clusterLocation:
                                type: string
                              clusterName:
                                type: string
                              clusterProjectID:
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - serviceAccountRef
                            type: object
                          workloadIdentityFederation:
                            properties:
                              audience:
                                type: string
                              awsSecurityCredentials:
                                properties:
                                  awsCredentialsSecretRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  region:
                                    maxLength: 50
                                    minLength: 1
                                    pattern: ^[a-z0-9-]+$
                                    type: string
                                required:
                                - awsCredentialsSecretRef
                                - region
                                type: object
                              credConfig:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              externalTokenEndpoint:
                                type: string
                              gcpServiceAccountEmail:
                                minLength: 1
                                pattern: ^.*@.*\.iam\.gserviceaccount\.com$
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                        type: object
                      location:
                        type: string
                      projectID:
                        type: string
                      secretVersionSelectionPolicy:
                        default: LatestOrFail
                        type: string
                    type: object
                  gitlab:
                    properties:
                      auth:
                        properties:
                          SecretRef:
                            properties:
                              accessToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        required:
                        - SecretRef
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      environment:
                        type: string
                      groupIDs:
                        items:
                          type: string
                        type: array
                      inheritFromGroups:
                        type: boolean
                      projectID:
                        type: string
                      url:
                        type: string
                    required:
                    - auth
                    type: object
                  ibm:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          containerAuth:
                            properties:
                              iamEndpoint:
                                type: string
                              profile:
                                type: string
                              tokenLocation:
                                type: string
                            required:
                            - profile
                            type: object
                          secretRef:
                            properties:
                              iamEndpoint:
                                type: string
                              secretApiKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      serviceUrl:
                        type: string
                    required:
                    - auth
                    type: object
                  infisical:
                    properties:
                      auth:
                        properties:
                          awsAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          azureAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              resource:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          gcpIamAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountKeyFilePath:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - serviceAccountKeyFilePath
                            type: object
                          gcpIdTokenAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          jwtAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              jwt:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - jwt
                            type: object
                          kubernetesAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountTokenPath:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          ldapAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapPassword:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapUsername:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - ldapPassword
                            - ldapUsername
                            type: object
                          ociAuthCredentials:
                            properties:
                              fingerprint:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKeyPassphrase:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              region:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              tenancyId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              userId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - identityId
                            - privateKey
                            - region
                            - tenancyId
                            - userId
                            type: object
                          tokenAuthCredentials:
                            properties:
                              accessToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessToken
                            type: object
                          universalAuthCredentials:
                            properties:
                              clientId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - clientId
                            - clientSecret
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      hostAPI:
                        default: https://app.infisical.com/api
                        type: string
                      secretsScope:
                        properties:
                          environmentSlug:
                            type: string
                          expandSecretReferences:
                            default: true
                            type: boolean
                          organizationSlug:
                            type: string
                          projectSlug:
                            type: string
                          recursive:
                            default: false
                            type: boolean
                          secretsPath:
                            default: /
                            type: string
                        required:
                        - environmentSlug
                        - projectSlug
                        type: object
                    required:
                    - auth
                    - secretsScope
                    type: object
                  kubernetes:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          cert:
                            properties:
                              clientCert:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientKey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            properties:
                              audiences:
                                items:
                                  type: string
                                type: array
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              serviceAccount:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: name is required
                              rule: has(self.name) || has(self.serviceAccount)
                          token:
                            properties:
                              bearerToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      authRef:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      remoteNamespace:
                        default: default
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      server:
                        properties:
                          caBundle:
                            format: byte
                            type: string
                          caProvider:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              type:
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                            required:
                            - name
                            - type
                            type: object
                          url:
                            default: kubernetes.default
                            type: string
                        type: object
                    type: object
                  onepassword:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              connectTokenSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - connectTokenSecretRef
                            type: object
                        required:
                        - secretRef
                        type: object
                      connectHost:
                        type: string
                      vaults:
                        additionalProperties:
                          type: integer
                        type: object
                    required:
                    - auth
                    - connectHost
                    - vaults
                    type: object
                  openBao:
                    properties:
                      auth:
                        properties:
                          appRole:
                            properties:
                              path:
                                default: approle
                                type: string
                              roleId:
                                type: string
                              roleRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of roleId and roleRef
                              rule: has(self.roleId) != has(self.roleRef)
                          kubernetes:
                            properties:
                              mountPath:
                                default: kubernetes
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          namespace:
                            type: string
                          tokenSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            properties:
                              path:
                                default: userpass
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of tokenSecretRef, appRole, userPass
                            and kubernetes
                          rule: '[has(self.tokenSecretRef), has(self.appRole), has(self.userPass),
                            has(self.kubernetes)].exists_one(set, set)'
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      namespace:
                        type: string
                      path:
                        type: string
                      server:
                        type: string
                      version:
                        default: v2
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                    x-kubernetes-validations:
                    - message: set caBundle or caProvider, not both
                      rule: '!(has(self.caBundle) && has(self.caProvider))'
                  oracle:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              fingerprint:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privatekey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - privatekey
                            type: object
                          tenancy:
                            type: string
                          user:
                            type: string
                        required:
                        - secretRef
                        - tenancy
                        - user
                        type: object
                      compartment:
                        type: string
                      encryptionKey:
                        type: string
                      principalType:
                        enum:
                        - ""
                        - UserPrincipal
                        - InstancePrincipal
                        - Workload
                        type: string
                      region:
                        type: string
                      serviceAccountRef:
                        properties:
                          audiences:
                            items:
                              type: string
                            type: array
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      vault:
                        type: string
                    required:
                    - region
                    - vault
                    type: object
                  vault:
                    properties:
                      auth:
                        properties:
                          appRole:
                            properties:
                              path:
                                default: approle
                                type: string
                              roleId:
                                type: string
                              roleRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                          cert:
                            properties:
                              clientCert:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              path:
                                default: cert
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              vaultRole:
                                type: string
                            type: object
                          gcp:
                            properties:
                              location:
                                type: string
                              path:
                                default: gcp
                                type: string
                              projectID:
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  secretAccessKeySecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              workloadIdentity:
                                properties:
                                  clusterLocation:
                                    type: string
                                  clusterName:
                                    type: string
                                  clusterProjectID:
                                    type: string
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                            required:
                            - role
                            type: object
                          iam:
                            properties:
                              externalID:
                                type: string
                              jwt:
                                properties:
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                type: object
                              path:
                                type: string
                              region:
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  accessKeyIDSecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  secretAccessKeySecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  sessionTokenSecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              vaultAwsIamServerID:
                                type: string
                              vaultRole:
                                type: string
                            required:
                            - vaultRole
                            type: object
                          jwt:
                            properties:
                              kubernetesServiceAccountToken:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  expirationSeconds:
                                    format: int64
                                    type: integer
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                              path:
                                default: jwt
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          kubernetes:
                            properties:
                              mountPath:
                                default: kubernetes
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          ldap:
                            properties:
                              path:
                                default: ldap
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                          namespace:
                            type: string
                          tokenSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            properties:
                              path:
                                default: userpass
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      checkAndSet:
                        properties:
                          required:
                            type: boolean
                        type: object
                      forwardInconsistent:
                        type: boolean
                      headers:
                        additionalProperties:
                          type: string
                        type: object
                      namespace:
                        type: string
                      path:
                        type: string
                      readYourWrites:
                        type: boolean
                      server:
                        type: string
                      tls:
                        properties:
                          certSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          keySecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      version:
                        default: v2
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                  webhook:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          ntlm:
                            properties:
                              passwordSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              usernameSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - passwordSecret
                            - usernameSecret
                            type: object
                        type: object
                      body:
                        type: string
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      headers:
                        additionalProperties:
                          type: string
                        type: object
                      method:
                        type: string
                      result:
                        properties:
                          jsonPath:
                            type: string
                        type: object
                      secrets:
                        items:
                          properties:
                            name:
                              type: string
                            secretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  type: string
                                name:
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                namespace:
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                              type: object
                          required:
                          - name
                          - secretRef
                          type: object
                        type: array
                      timeout:
                        type: string
                      url:
                        type: string
                    required:
                    - url
                    type: object
                  yandexlockbox:
                    properties:
                      apiEndpoint:
                        type: string
                      auth:
                        properties:
                          authorizedKeySecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      caProvider:
                        properties:
                          certSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      fetching:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          byID:
                            type: object
                          byName:
                            properties:
                              folderID:
                                type: string
                            required:
                            - folderID
                            type: object
                        type: object
                    required:
                    - auth
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
              refreshInterval:
                anyOf:
                - type: integer
                - type: string
                pattern: ^([0-9]+|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must not be negative
                  rule: type(self) == string || self >= 0
              retrySettings:
                properties:
                  maxRetries:
                    format: int32
                    type: integer
                  retryInterval:
                    type: string
                type: object
            required:
            - provider
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              capabilities:
                type: string
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.capabilities
      name: Capabilities
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              conditions:
                items:
                  properties:
                    namespaceRegexes:
                      items:
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: must be an RE2 expression
                          rule: '''''.matches(self) in [true, false]'
                      maxItems: 64
                      type: array
                    namespaceSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    namespaces:
                      items:
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      type: array
                  type: object
                maxItems: 128
                type: array
              controller:
                type: string
              provider:
                maxProperties: 1
                minProperties: 1
                properties:
                  akeyless:
                    properties:
                      akeylessGWApiURL:
                        type: string
                      authSecretRef:
                        properties:
                          kubernetesAuth:
                            properties:
                              accessID:
                                type: string
                              k8sConfName:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - accessID
                            - k8sConfName
                            type: object
                          secretRef:
                            properties:
                              accessID:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessType:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessTypeParam:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccountRef:
                            properties:
                              audiences:
                                items:
                                  type: string
                                type: array
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      ignoreCache:
                        type: boolean
                    required:
                    - akeylessGWApiURL
                    - authSecretRef
                    type: object
                  alibaba:
                    properties:
                      auth:
                        properties:
                          rrsa:
                            properties:
                              oidcProviderArn:
                                type: string
                              oidcTokenFilePath:
                                type: string
                              roleArn:
                                type: string
                              sessionName:
                                type: string
                            required:
                            - oidcProviderArn
                            - oidcTokenFilePath
                            - roleArn
                            - sessionName
                            type: object
                          secretRef:
                            properties:
                              accessKeyIDSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              accessKeySecretSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessKeyIDSecretRef
                            - accessKeySecretSecretRef
                            type: object
                        type: object
                      regionID:
                        type: string
                    required:
                    - auth
                    - regionID
                    type: object
                  aws:
                    properties:
                      additionalRoles:
                        items:
                          type: string
                        type: array
                      auth:
                        properties:
                          jwt:
                            properties:
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          secretRef:
                            properties:
                              accessKeyIDSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretAccessKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              sessionTokenSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      customSessionTags:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-validations:
                        - message: esoNamespace, esoStoreName and esoStoreKind are
                            reserved keys
                          rule: '!(''esoNamespace'' in self || ''esoStoreName'' in
                            self || ''esoStoreKind'' in self)'
                      externalID:
                        type: string
                      prefix:
                        type: string
                      region:
                        type: string
                      role:
                        type: string
                      secretsManager:
                        properties:
                          forceDeleteWithoutRecovery:
                            type: boolean
                          recoveryWindowInDays:
                            format: int64
                            type: integer
                        type: object
                      service:
                        enum:
                        - SecretsManager
                        - ParameterStore
                        - CertificateManager
                        type: string
                      sessionTags:
                        items:
                          properties:
                            key:
                              type: string
                            value:
                              type: string
                          required:
                          - key
                          - value
                          type: object
                        type: array
                      sessionTagsPolicy:
                        default: None
                        enum:
                        - None
                        - Simple
                        - Custom
                        type: string
                      transitiveTagKeys:
                        items:
                          type: string
                        type: array
                    required:
                    - region
                    - service
                    type: object
                  azurekv:
                    properties:
                      authSecretRef:
                        properties:
                          clientCertificate:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientId:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          clientSecret:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          tenantId:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      authType:
                        default: ServicePrincipal
                        enum:
                        - ServicePrincipal
                        - ManagedIdentity
                        - WorkloadIdentity
                        type: string
                      customCloudConfig:
                        properties:
                          activeDirectoryEndpoint:
                            type: string
                          keyVaultDNSSuffix:
                            type: string
                          keyVaultEndpoint:
                            type: string
                          resourceManagerEndpoint:
                            type: string
                        required:
                        - activeDirectoryEndpoint
                        type: object
                      environmentType:
                        default: PublicCloud
                        enum:
                        - PublicCloud
                        - USGovernmentCloud
                        - ChinaCloud
                        - GermanCloud
                        - AzureStackCloud
                        type: string
                      identityId:
                        type: string
                      serviceAccountRef:
                        properties:
                          audiences:
                            items:
                              type: string
                            type: array
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      tenantId:
                        type: string
                      useAzureSDK:
                        default: false
                        type: boolean
                      vaultUrl:
                        type: string
                    required:
                    - vaultUrl
                    type: object
                  doppler:
                    properties:
                      auth:
                        properties:
                          oidcConfig:
                            properties:
                              expirationSeconds:
                                default: 600
                                format: int64
                                type: integer
                              identity:
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - identity
                            - serviceAccountRef
                            type: object
                          secretRef:
                            properties:
                              dopplerToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - dopplerToken
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set either secretRef or oidcConfig
                          rule: has(self.secretRef) != has(self.oidcConfig)
                      config:
                        type: string
                      format:
                        enum:
                        - json
                        - dotnet-json
                        - env
                        - yaml
                        - docker
                        type: string
                      nameTransformer:
                        enum:
                        - upper-camel
                        - camel
                        - lower-snake
                        - tf-var
                        - dotnet-env
                        - lower-kebab
                        type: string
                      project:
                        type: string
                    required:
                    - auth
                    type: object
                  fake:
                    properties:
                      data:
                        items:
                          properties:
                            key:
                              type: string
                            value:
                              type: string
                            valueMap:
                              additionalProperties:
                                type: string
                              type: object
                            version:
                              type: string
                          required:
                          - key
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .value
                            message: value is required
                            rule: has(self.value) || has(self.valueMap)
                        type: array
                      validationResult:
                        type: integer
                    required:
                    - data
                    type: object
                  gcpsm:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              secretAccessKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          workloadIdentity:
                            properties:
                              clusterLocation:
                                type: string
                              clusterName:
                                type: string
                              clusterProjectID:
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - serviceAccountRef
                            type: object
                          workloadIdentityFederation:
                            properties:
                              audience:
                                type: string
                              awsSecurityCredentials:
                                properties:
                                  awsCredentialsSecretRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  region:
                                    maxLength: 50
                                    minLength: 1
                                    pattern: ^[a-z0-9-]+$
                                    type: string
                                required:
                                - awsCredentialsSecretRef
                                - region
                                type: object
                              credConfig:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              externalTokenEndpoint:
                                type: string
                              gcpServiceAccountEmail:
                                minLength: 1
                                pattern: ^.*@.*\.iam\.gserviceaccount\.com$
                                type: string
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                        type: object
                      location:
                        type: string
                      projectID:
                        type: string
                      secretVersionSelectionPolicy:
                        default: LatestOrFail
                        type: string
                    type: object
                  gitlab:
                    properties:
                      auth:
                        properties:
                          SecretRef:
                            properties:
                              accessToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        required:
                        - SecretRef
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      environment:
                        type: string
                      groupIDs:
                        items:
                          type: string
                        type: array
                      inheritFromGroups:
                        type: boolean
                      projectID:
                        type: string
                      url:
                        type: string
                    required:
                    - auth
                    type: object
                  ibm:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          containerAuth:
                            properties:
                              iamEndpoint:
                                type: string
                              profile:
                                type: string
                              tokenLocation:
                                type: string
                            required:
                            - profile
                            type: object
                          secretRef:
                            properties:
                              iamEndpoint:
                                type: string
                              secretApiKeySecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      serviceUrl:
                        type: string
                    required:
                    - auth
                    type: object
                  infisical:
                    properties:
                      auth:
                        properties:
                          awsAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          azureAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              resource:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          gcpIamAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountKeyFilePath:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - serviceAccountKeyFilePath
                            type: object
                          gcpIdTokenAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          jwtAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              jwt:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - jwt
                            type: object
                          kubernetesAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountTokenPath:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            type: object
                          ldapAuthCredentials:
                            properties:
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapPassword:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              ldapUsername:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - identityId
                            - ldapPassword
                            - ldapUsername
                            type: object
                          ociAuthCredentials:
                            properties:
                              fingerprint:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              identityId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privateKeyPassphrase:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              region:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              tenancyId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              userId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - identityId
                            - privateKey
                            - region
                            - tenancyId
                            - userId
                            type: object
                          tokenAuthCredentials:
                            properties:
                              accessToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - accessToken
                            type: object
                          universalAuthCredentials:
                            properties:
                              clientId:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - clientId
                            - clientSecret
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      hostAPI:
                        default: https://app.infisical.com/api
                        type: string
                      secretsScope:
                        properties:
                          environmentSlug:
                            type: string
                          expandSecretReferences:
                            default: true
                            type: boolean
                          organizationSlug:
                            type: string
                          projectSlug:
                            type: string
                          recursive:
                            default: false
                            type: boolean
                          secretsPath:
                            default: /
                            type: string
                        required:
                        - environmentSlug
                        - projectSlug
                        type: object
                    required:
                    - auth
                    - secretsScope
                    type: object
                  kubernetes:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          cert:
                            properties:
                              clientCert:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              clientKey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            properties:
                              audiences:
                                items:
                                  type: string
                                type: array
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              serviceAccount:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: name is required
                              rule: has(self.name) || has(self.serviceAccount)
                          token:
                            properties:
                              bearerToken:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                        type: object
                      authRef:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      remoteNamespace:
                        default: default
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      server:
                        properties:
                          caBundle:
                            format: byte
                            type: string
                          caProvider:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                              type:
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                            required:
                            - name
                            - type
                            type: object
                          url:
                            default: kubernetes.default
                            type: string
                        type: object
                    type: object
                  onepassword:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              connectTokenSecretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - connectTokenSecretRef
                            type: object
                        required:
                        - secretRef
                        type: object
                      connectHost:
                        type: string
                      vaults:
                        additionalProperties:
                          type: integer
                        type: object
                    required:
                    - auth
                    - connectHost
                    - vaults
                    type: object
                  openBao:
                    properties:
                      auth:
                        properties:
                          appRole:
                            properties:
                              path:
                                default: approle
                                type: string
                              roleId:
                                type: string
                              roleRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of roleId and roleRef
                              rule: has(self.roleId) != has(self.roleRef)
                          kubernetes:
                            properties:
                              mountPath:
                                default: kubernetes
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          namespace:
                            type: string
                          tokenSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            properties:
                              path:
                                default: userpass
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of tokenSecretRef, appRole, userPass
                            and kubernetes
                          rule: '[has(self.tokenSecretRef), has(self.appRole), has(self.userPass),
                            has(self.kubernetes)].exists_one(set, set)'
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      namespace:
                        type: string
                      path:
                        type: string
                      server:
                        type: string
                      version:
                        default: v2
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                    x-kubernetes-validations:
                    - message: set caBundle or caProvider, not both
                      rule: '!(has(self.caBundle) && has(self.caProvider))'
                  oracle:
                    properties:
                      auth:
                        properties:
                          secretRef:
                            properties:
                              fingerprint:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              privatekey:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - fingerprint
                            - privatekey
                            type: object
                          tenancy:
                            type: string
                          user:
                            type: string
                        required:
                        - secretRef
                        - tenancy
                        - user
                        type: object
                      compartment:
                        type: string
                      encryptionKey:
                        type: string
                      principalType:
                        enum:
                        - ""
                        - UserPrincipal
                        - InstancePrincipal
                        - Workload
                        type: string
                      region:
                        type: string
                      serviceAccountRef:
                        properties:
                          audiences:
                            items:
                              type: string
                            type: array
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      vault:
                        type: string
                    required:
                    - region
                    - vault
                    type: object
                  vault:
                    properties:
                      auth:
                        properties:
                          appRole:
                            properties:
                              path:
                                default: approle
                                type: string
                              roleId:
                                type: string
                              roleRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - secretRef
                            type: object
                          cert:
                            properties:
                              clientCert:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              path:
                                default: cert
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              vaultRole:
                                type: string
                            type: object
                          gcp:
                            properties:
                              location:
                                type: string
                              path:
                                default: gcp
                                type: string
                              projectID:
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  secretAccessKeySecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                              workloadIdentity:
                                properties:
                                  clusterLocation:
                                    type: string
                                  clusterName:
                                    type: string
                                  clusterProjectID:
                                    type: string
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                            required:
                            - role
                            type: object
                          iam:
                            properties:
                              externalID:
                                type: string
                              jwt:
                                properties:
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                type: object
                              path:
                                type: string
                              region:
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  accessKeyIDSecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  secretAccessKeySecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                  sessionTokenSecretRef:
                                    properties:
                                      key:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    type: object
                                type: object
                              vaultAwsIamServerID:
                                type: string
                              vaultRole:
                                type: string
                            required:
                            - vaultRole
                            type: object
                          jwt:
                            properties:
                              kubernetesServiceAccountToken:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  expirationSeconds:
                                    format: int64
                                    type: integer
                                  serviceAccountRef:
                                    properties:
                                      audiences:
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - serviceAccountRef
                                type: object
                              path:
                                default: jwt
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            type: object
                          kubernetes:
                            properties:
                              mountPath:
                                default: kubernetes
                                type: string
                              role:
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              serviceAccountRef:
                                properties:
                                  audiences:
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                required:
                                - name
                                type: object
                            required:
                            - role
                            type: object
                          ldap:
                            properties:
                              path:
                                default: ldap
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                          namespace:
                            type: string
                          tokenSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          userPass:
                            properties:
                              path:
                                default: userpass
                                type: string
                              secretRef:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              username:
                                type: string
                            required:
                            - username
                            type: object
                        type: object
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      checkAndSet:
                        properties:
                          required:
                            type: boolean
                        type: object
                      forwardInconsistent:
                        type: boolean
                      headers:
                        additionalProperties:
                          type: string
                        type: object
                      namespace:
                        type: string
                      path:
                        type: string
                      readYourWrites:
                        type: boolean
                      server:
                        type: string
                      tls:
                        properties:
                          certSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                          keySecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      version:
                        default: v2
                        enum:
                        - v1
                        - v2
                        type: string
                    required:
                    - server
                    type: object
                  webhook:
                    properties:
                      auth:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          ntlm:
                            properties:
                              passwordSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                              usernameSecret:
                                properties:
                                  key:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                type: object
                            required:
                            - passwordSecret
                            - usernameSecret
                            type: object
                        type: object
                      body:
                        type: string
                      caBundle:
                        format: byte
                        type: string
                      caProvider:
                        properties:
                          key:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          namespace:
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          type:
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      headers:
                        additionalProperties:
                          type: string
                        type: object
                      method:
                        type: string
                      result:
                        properties:
                          jsonPath:
                            type: string
                        type: object
                      secrets:
                        items:
                          properties:
                            name:
                              type: string
                            secretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[-._a-zA-Z0-9]+$
                                  type: string
                                name:
                                  maxLength: 253
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                namespace:
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                              type: object
                          required:
                          - name
                          - secretRef
                          type: object
                        type: array
                      timeout:
                        type: string
                      url:
                        type: string
                    required:
                    - url
                    type: object
                  yandexlockbox:
                    properties:
                      apiEndpoint:
                        type: string
                      auth:
                        properties:
                          authorizedKeySecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      caProvider:
                        properties:
                          certSecretRef:
                            properties:
                              key:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            type: object
                        type: object
                      fetching:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          byID:
                            type: object
                          byName:
                            properties:
                              folderID:
                                type: string
                            required:
                            - folderID
                            type: object
                        type: object
                    required:
                    - auth
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
              refreshInterval:
                anyOf:
                - type: integer
                - type: string
                pattern: ^([0-9]+|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must not be negative
                  rule: type(self) == string || self >= 0
              retrySettings:
                properties:
                  maxRetries:
                    format: int32
                    type: integer
                  retryInterval:
                    type: string
                type: object
            required:
            - provider
            type: object
          status:
            default:
              observedGeneration: -1
            properties:
              capabilities:
                type: string
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
