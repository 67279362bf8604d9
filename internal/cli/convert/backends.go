package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"syncd/internal/api"
	"syncd/internal/regex"
)

const (
	cloudAWS      = "aws"
	cloudGCP      = "gcp"
	cloudAzure    = "azure"
	cloudVault    = "vault"
	cloudIBM      = "ibm"
	cloudAkeyless = "akeyless"
	cloudAlibaba  = "alibaba"

	secretsManager = "secrets-manager"
	parameterStore = "parameter-store"
)

// clouds are what credentials can be given for.
var clouds = []string{cloudAWS, cloudGCP, cloudAzure, cloudVault, cloudIBM, cloudAkeyless, cloudAlibaba}

// backend is a value of KES's backendType, and how its store is made.
type backend struct {
	name, cloud string
	// settings are the fields of the spec that it reads.
	settings []string
	// compact says that the provider's JSON has no white space.
	compact  bool
	provider func(*kes) api.Provider
}

var backends = map[string]backend{
	"secretsManager":         {name: secretsManager, cloud: cloudAWS, settings: []string{"region", "roleArn"}, provider: (*kes).aws},
	"systemManager":          {name: parameterStore, cloud: cloudAWS, settings: []string{"region", "roleArn"}, provider: (*kes).aws},
	"gcpSecretsManager":      {name: cloudGCP, cloud: cloudGCP, settings: []string{"projectId"}, provider: (*kes).gcp},
	"azureKeyVault":          {name: cloudAzure, cloud: cloudAzure, settings: []string{"keyVaultName"}, provider: (*kes).azure},
	"vault":                  {name: cloudVault, cloud: cloudVault, settings: []string{"vaultRole", "vaultMountPoint", "kvVersion"}, compact: true, provider: (*kes).vault},
	"ibmcloudSecretsManager": {name: cloudIBM, cloud: cloudIBM, settings: []string{"keyByName"}, provider: (*kes).ibm},
	"akeyless":               {name: cloudAkeyless, cloud: cloudAkeyless, provider: (*kes).akeyless},
	"alicloudSecretsManager": {name: cloudAlibaba, cloud: cloudAlibaba, settings: []string{"roleArn"}, provider: (*kes).alibaba},
}

func (k *kes) chooseBackend() bool {
	spec := k.spec
	if spec.BackendType == "secretManager" { // an old spelling
		spec.BackendType = "secretsManager"
	}
	chosen, known := backends[spec.BackendType]
	if !known {
		k.refuse(k.field("backendType"), "must be one of %s", strings.Join(slices.Sorted(maps.Keys(backends)), ", "))
		return false
	}
	k.backend = chosen
	set := map[string]bool{
		"region": spec.Region != "", "roleArn": spec.RoleARN != "", "projectId": spec.ProjectID != "", "keyVaultName": spec.KeyVaultName != "",
		"vaultRole": spec.VaultRole != "", "vaultMountPoint": spec.VaultMountPoint != "", "kvVersion": spec.KVVersion != 0, "keyByName": spec.KeyByName,
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		k.noteUnused(k.field(name), set[name] && !slices.Contains(k.backend.settings, name))
	}
	return true
}

func (k *kes) aws() api.Provider {
	p := &api.AWSProvider{Service: api.AWSSecretsManager, Region: cmp.Or(k.spec.Region, k.AWSRegion), Role: k.spec.RoleARN}
	if k.backend.name == parameterStore {
		p.Service = api.AWSParameterStore
	}
	if p.Region == "" {
		k.note("some AWS stores have no region, and use the daemon's AWS_REGION; pass --aws-region to write KES's into them")
	}
	if p.Role != "" && k.AWSIntermediateRole != "" {
		p.AdditionalRoles = []string{k.AWSIntermediateRole}
	}
	if id := k.credential("AWS_ACCESS_KEY_ID"); id != nil {
		p.Auth.SecretRef = &api.AWSKeys{AccessKeyID: *id, SecretAccessKey: *k.credential("AWS_SECRET_ACCESS_KEY")}
	} else if account := k.serviceAccount(); account != nil {
		p.Auth.JWT = &api.AWSJWTAuth{ServiceAccountRef: account}
	} else {
		k.notePodIdentity()
	}
	return api.Provider{AWS: p}
}

func (k *kes) gcp() api.Provider {
	p := &api.GCPSMProvider{ProjectID: k.spec.ProjectID}
	if file := k.credential("credentials.json"); file != nil {
		p.Auth.SecretRef = &api.GCPKeyFile{SecretAccessKeySecretRef: *file}
		if p.ProjectID == "" {
			k.refuse(k.field("projectId"), "is required with --credentials; add the key file's project")
		}
	} else if account := k.serviceAccount(); account != nil {
		p.Auth.WorkloadIdentity = &api.GCPWorkloadIdentity{ServiceAccountRef: *account}
	} else {
		k.notePodIdentity()
	}
	return api.Provider{GCPSM: p}
}

var (
	keyVaultName = regex.Lazy(`^[A-Za-z0-9-]+$`)
	azureClouds  = map[string]api.AzureEnvironment{
		"": "", "AzureCloud": "", "AzureChinaCloud": "ChinaCloud", "AzureGermanCloud": "GermanCloud", "AzureUSGovernment": "USGovernmentCloud",
	}
)

func (k *kes) azure() api.Provider {
	if !keyVaultName().MatchString(k.spec.KeyVaultName) {
		k.refuse(k.field("keyVaultName"), `must be the name of a vault: letters, digits and "-"`)
	}
	environment, known := azureClouds[k.AzureEnvironment]
	if !known {
		k.refuseWithout("an --azure-environment of AzureCloud, AzureChinaCloud, AzureGermanCloud or AzureUSGovernment")
	}
	p := &api.AzureKVProvider{VaultURL: "https://" + k.spec.KeyVaultName + "." + k.AzureDNSSuffix, EnvironmentType: environment}
	if id := k.credential("AZURE_CLIENT_ID"); id != nil {
		p.AuthSecretRef = &api.AzureKVAuth{ClientID: id, TenantID: k.credential("AZURE_TENANT_ID"), ClientSecret: k.credential("AZURE_CLIENT_SECRET")}
	} else if account := k.serviceAccount(); account != nil {
		p.ServiceAccountRef = account
		p.AuthType = api.AzureWorkloadIdentity
	} else {
		p.AuthType = api.AzureManagedIdentity
		k.notePodIdentity()
	}
	return api.Provider{AzureKV: p}
}

func (k *kes) vault() api.Provider {
	var version string
	switch k.spec.KVVersion {
	case 0, 2:
		version = "v2"
	case 1:
		version = "v1"
	default:
		k.refuse(k.field("kvVersion"), "must be 1 or 2")
	}
	login := &api.VaultKubernetesAuth{
		MountPath:         k.need(cmp.Or(k.spec.VaultMountPoint, k.VaultMountPoint), "vaultMountPoint or --vault-mount-point"),
		Role:              k.need(cmp.Or(k.spec.VaultRole, k.VaultRole), "vaultRole or --vault-role"),
		ServiceAccountRef: k.serviceAccount(),
	}
	if login.ServiceAccountRef == nil {
		k.note("the vault stores authenticate with the daemon's own token, which needs allowPodCredentials; or pass --service-account vault=NAMESPACE/NAME")
	}
	server := api.VaultServer{Server: k.need(k.VaultAddr, "--vault-addr"), Namespace: k.VaultNamespace, Version: version}
	return api.Provider{Vault: &api.VaultProvider{VaultServer: server, Auth: &api.VaultAuth{Kubernetes: login}}}
}

func (k *kes) ibm() api.Provider {
	if k.spec.KeyByName {
		k.refuse(k.field("keyByName"), "has no translation, as a name needs its secret group; use IDs, or write GROUP/TYPE/NAME in the result")
	}
	p := &api.IBMProvider{ServiceURL: k.need(k.IBMEndpoint, "--ibm-endpoint")}
	if k.needCredentials() {
		p.Auth.SecretRef = &api.IBMAPIKeyAuth{APIKey: *k.credential("IBM_CLOUD_SECRETS_MANAGER_API_APIKEY")}
	}
	return api.Provider{IBM: p}
}

func (k *kes) akeyless() api.Provider {
	p := &api.AkeylessProvider{GatewayURL: k.need(k.AkeylessEndpoint, "--akeyless-endpoint")}
	if k.needCredentials() {
		p.Auth.SecretRef = api.AkeylessSecretRef{
			AccessID: *k.credential("AKEYLESS_ACCESS_ID"), AccessType: *k.credential("AKEYLESS_ACCESS_TYPE"), AccessTypeParam: *k.credential("AKEYLESS_ACCESS_TYPE_PARAM"),
		}
	}
	return api.Provider{Akeyless: p}
}

func (k *kes) alibaba() api.Provider {
	if k.spec.RoleARN != "" {
		k.refuse(k.field("roleArn"), "has no translation, as an Alibaba store cannot assume a role with an AccessKey; remove it, and set auth.rrsa in the result")
	}
	p := &api.AlibabaProvider{RegionID: k.need(k.AlibabaRegion, "--alibaba-region")}
	if k.needCredentials() {
		p.Auth.SecretRef = &api.AlibabaAccessKey{ID: *k.credential("ALICLOUD_ACCESS_KEY_ID"), Secret: *k.credential("ALICLOUD_ACCESS_KEY_SECRET")}
	}
	return api.Provider{Alibaba: p}
}
