package build

import (
	"context"
	"fmt"
	"slices"

	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/build/extract"
	"github.com/espalier/espalier/index/internal/store/manifest"
)

// openTools opens the knowledge base, and the model unless it is the one that the index was
// built with. That can wait until something has changed, which in most builds nothing has.
func (b *builder) openTools(ctx context.Context, current *manifest.Manifest) (tools extract.Tools, closeAll func(), err error) {
	settings := b.next.Settings
	b.next.ModelStamp = ""
	if settings.Model != "" {
		b.next.ModelStamp = model.Stamp(ctx, string(settings.Model), b.Models)
	}
	sameFiles := b.next.ModelStamp != "" && b.next.ModelStamp == current.ModelStamp
	sameUse := settings.Model == current.Settings.Model && slices.Equal(settings.Vocabulary, current.Settings.Vocabulary)
	if b.modelWaits = sameFiles && sameUse && current.Generation > 0; b.modelWaits {
		settings.Model = ""
	}
	tools, closeTools, err := OpenTools(ctx, &settings, b.Models)
	if err != nil {
		return tools, nil, err
	}
	if tools.Model != nil && b.next.ModelStamp == "" { // it has just been downloaded
		b.next.ModelStamp = model.Stamp(ctx, string(settings.Model), b.Models)
	}
	b.model = tools.Model
	tools.Threads = b.Threads
	tools.Memory = b.Memory
	return tools, func() {
		closeTools()
		if b.model != tools.Model {
			b.model.Close()
		}
	}, nil
}

// setRecipe takes the extractor's recipe, with the model's part as it was if that is not open.
func (b *builder) setRecipe(current *manifest.Manifest) {
	b.next.Recipe = b.extractor.Recipe
	b.next.Recipe.Programs = current.Recipe.Programs
	if b.Fleet != nil || current.Generation == 0 {
		b.programs()
	}
	if b.modelWaits {
		b.next.Recipe.Pixels.Model = current.Recipe.Pixels.Model
		b.next.Recipe.Pixels.ReadsText = current.Recipe.Pixels.ReadsText
		b.next.Recipe.Pixels.Vocabulary = current.Recipe.Pixels.Vocabulary
	}
}

// programs brings the recipe's Programs up to date, and returns them. Starting the
// programs takes longer than a small update, which is spared that unless a file is left out.
func (b *builder) programs() string {
	if !b.askedPrograms {
		b.askedPrograms = true
		b.next.Recipe.Programs = b.extractor.ProgramVersions()
	}
	return b.next.Recipe.Programs
}

// needModel opens a model that has waited, and gives it to the extractor.
func (b *builder) needModel(ctx context.Context, tools extract.Tools) (err error) {
	if !b.modelWaits {
		return nil
	}
	b.modelWaits = false
	opts := b.Models
	opts.Vocabulary = b.next.Settings.Vocabulary
	if b.model, err = model.Open(ctx, string(b.next.Settings.Model), opts); err != nil {
		return err
	}
	tools.Model = b.model
	if b.extractor, err = extract.New(&b.next.Settings, b.next.Recipe.Pixels.OwnVectors, tools); err != nil {
		return err
	}
	if b.extractor.Recipe.Pixels != b.next.Recipe.Pixels {
		return fmt.Errorf("the model %s has changed, but not its files' sizes and times: touch them, and build again", b.next.Settings.Model)
	}
	return nil
}
