package iam

import (
	"fmt"
	"slices"
	"strings"

	"syncd/internal/cli"
	"syncd/internal/regex"
)

// jsonToHCL turns JSON into an HCL expression. It replaces the two escapes that HCL lacks, and escapes
// what would start a template. It does not use HCL's own $${, which would be misread after another $.
var jsonToHCL = strings.NewReplacer(`\\`, `\\`, `\b`, `\u0008`, `\f`, `\u000c`, "${", `\u0024{`, "%{", `\u0025{`, "\n", "\n  ")

func hcl[Value string | []string | *policyDocument](value Value) string {
	return jsonToHCL.Replace(strings.TrimSpace(jsonText(value)))
}

var notInLabel = regex.Lazy(`[^\w-]`)

func label(text string) string { return "syncd_" + notInLabel().ReplaceAllString(text, "_") }

// block writes a block from its header and pairs of a name and an expression. It leaves out empty expressions.
func block(out *cli.Printer, header string, pairs ...string) {
	out.Printf("%s {\n", header)
	for pair := range slices.Chunk(pairs, 2) {
		if strings.HasPrefix(pair[1], "{") {
			out.Printf("  %s %s\n", pair[0], pair[1])
		} else if pair[1] != "" {
			out.Printf("  %s = %s\n", pair[0], pair[1])
		}
	}
	out.Printf("}\n\n")
}

func resource(kind, name string) string { return fmt.Sprintf("resource %q %q", kind, name) }

func writeAWSTerraform(out *cli.Printer, m *inventory) {
	roles := m.awsRoles(inlineIfItFits)
	several := spansAccounts(roles)
	for _, role := range roles {
		name := label(role.ID)
		provider := ""
		if several {
			provider = "aws.account_" + role.Account
			m.notef("the roles are in several accounts; configure the provider %s", provider)
		}
		kind := "user"
		owner := hcl(role.Name)
		if role.Trust != nil {
			kind = "role"
			owner = "aws_iam_role." + name + ".name"
			block(out, resource("aws_iam_role", name), "provider", provider, "name", hcl(role.Name), "path", hcl(role.Path),
				"assume_role_policy", "jsonencode("+hcl(role.Trust)+")", "depends_on", dependencies(role))
		}
		if role.Policy != nil {
			block(out, resource("aws_iam_"+kind+"_policy", name), "provider", provider, "name", `"syncd"`, kind, owner, "policy", "jsonencode("+hcl(role.Policy)+")")
		}
		for i, part := range role.Managed {
			policy := numbered(name, i)
			block(out, resource("aws_iam_policy", policy), "provider", provider, "name", hcl(numbered(role.ID, i)), "policy", "jsonencode("+hcl(part)+")")
			block(out, resource("aws_iam_"+kind+"_policy_attachment", policy), "provider", provider, kind, owner, "policy_arn", "aws_iam_policy."+policy+".arn")
		}
		m.noteTakeover(role, "import it as aws_iam_role."+name+"; applying then replaces its trust policy")
		noteAssociation(m, role)
	}
}

func dependencies(role *awsRole) string {
	var addresses []string
	for _, id := range role.After {
		addresses = append(addresses, "aws_iam_role."+label(id))
	}
	if addresses == nil {
		return ""
	}
	return "[" + strings.Join(addresses, ", ") + "]"
}

func noteAssociation(m *inventory, role *awsRole) {
	if role.PodIdentity {
		m.notef("create an EKS Pod Identity association of ServiceAccount %s with %s", m.Daemon, role.ARN)
	}
}

func writeGoogleTerraform(out *cli.Printer, bindings []binding) {
	projects, roles := prerequisites(bindings)
	for _, project := range projects {
		block(out, fmt.Sprintf("data %q %q", "google_project", label(project)), "project_id", hcl(project))
	}
	for _, role := range roles {
		block(out, resource("google_project_iam_custom_role", label(role.project+"_"+role.id)),
			"project", hcl(role.project), "role_id", hcl(role.id), "title", hcl(role.id), "permissions", hcl(customRoles[role.id]))
	}
	for _, b := range bindings {
		writeMember(out, b)
	}
}

func writeMember(out *cli.Printer, b binding) {
	expression := func(text string) string {
		return withNumbers(hcl(text), func(project string) string { return "${data.google_project." + label(project) + ".number}" })
	}
	kind := "google_project"
	pairs := []string{"project", hcl(b.Project)}
	switch {
	case b.ServiceAccount != "":
		kind = "google_service_account"
		pairs = []string{"service_account_id", hcl("projects/-/serviceAccounts/" + b.ServiceAccount)}
	case b.Location != "":
		kind = "google_secret_manager_regional_secret"
		pairs = append(pairs, "location", hcl(b.Location), "secret_id", hcl(b.Secret))
	case b.Secret != "":
		kind = "google_secret_manager_secret"
		pairs = append(pairs, "secret_id", hcl(b.Secret))
	}
	role := hcl(b.Role)
	if customRoles[b.Role] != nil {
		role = "google_project_iam_custom_role." + label(b.Project+"_"+b.Role) + ".name"
	}
	pairs = append(pairs, "role", role, "member", expression(b.Member))
	if b.Condition != "" {
		pairs = append(pairs, "condition", fmt.Sprintf("{\n    title = %q\n    expression = %s\n  }", nameOf(b), expression(b.Condition)))
	}
	block(out, resource(kind+"_iam_member", nameOf(b)), pairs...)
}
