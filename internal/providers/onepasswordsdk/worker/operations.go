package worker

import (
	"context"

	op "github.com/1password/onepassword-sdk-go"
)

func perform(ctx context.Context, sdk *op.Client, r Request) Reply {
	var reply Reply
	var err error
	switch r.Operation {
	case ListVaults:
		reply.Vaults, err = sdk.Vaults().List(ctx)
	case ListItems:
		reply.Overviews, err = sdk.Items().List(ctx, r.Vault)
	case GetItems:
		reply.Items, err = getItems(ctx, sdk, r.Vault, r.IDs)
	case Resolve:
		reply.Resolved, err = resolve(ctx, sdk, r.References)
	case ReadFile:
		reply.Content, err = sdk.Items().Files().Read(ctx, r.Vault, r.ID, r.File)
	case GetVariables:
		var environment op.GetVariablesResponse
		environment, err = sdk.Environments().GetVariables(ctx, r.ID)
		reply.Variables = environment.Variables
	case CreateItem:
		item := r.Item
		_, err = sdk.Items().Create(ctx, op.ItemCreateParams{Category: item.Category, VaultID: item.VaultID, Title: item.Title, Fields: item.Fields, Tags: item.Tags})
	case PutItem:
		_, err = sdk.Items().Put(ctx, r.Item)
	case DeleteItem:
		err = sdk.Items().Delete(ctx, r.Vault, r.ID)
	default:
		return Reply{Failure: Unknown}
	}
	if err != nil {
		return Reply{Failure: failureOf(err)}
	}
	return reply
}

// getItems leaves out only the items that 1Password says do not exist.
func getItems(ctx context.Context, sdk *op.Client, vault string, ids []string) ([]op.Item, error) {
	all, err := sdk.Items().GetAll(ctx, vault, ids)
	if err != nil {
		return nil, err
	}
	if len(all.IndividualResponses) != len(ids) {
		return nil, errIncomplete
	}
	var items []op.Item
	for _, one := range all.IndividualResponses {
		switch {
		case one.Content != nil:
			items = append(items, *one.Content)
		case one.Error == nil || one.Error.Type != op.ItemsGetAllErrorTypeVariantItemNotFound:
			return nil, errIncomplete
		}
	}
	return items, nil
}

func resolve(ctx context.Context, sdk *op.Client, references []string) (map[string]Resolved, error) {
	all, err := sdk.Secrets().ResolveAll(ctx, references)
	if err != nil {
		return nil, err
	}
	resolved := map[string]Resolved{}
	for _, reference := range references {
		one := all.IndividualResponses[reference]
		switch {
		case one.Content != nil:
			resolved[reference] = Resolved{Value: one.Content.Secret}
		case one.Error != nil && one.Error.Type != "":
			resolved[reference] = Resolved{Reason: one.Error.Type}
		default:
			return nil, errIncomplete
		}
	}
	return resolved, nil
}
