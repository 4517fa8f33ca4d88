# Builds files into the program. $(call embed,SYMBOL,NAME=PATH...) defines the list of server/embedded.h, and
# $(call files_under,FOLDER) gives such pairs for all that a folder holds.
files_under = $(foreach path,$(sort $(shell find $(1) -type f)),$(path:$(1)/%=%)=$(path))
embedded_paths = $(foreach pair,$(1),$(lastword $(subst =, ,$(pair))))

# The folders are named too, so that the list is made again when a file goes.
define embed_rule
$(BUILD)/orrery $(BUILD)/tests: $(BUILD)/embedded/$(1).o
$(BUILD)/embedded/$(1).o: $(call embedded_paths,$(2)) $(wildcard $(dir $(call embedded_paths,$(2)))) make/embed.sh
	@mkdir -p $$(@D)
	@sh make/embed.sh $(1) $(2) | $$(CC) $$(INCLUDES) $$(CFLAGS) -fPIC -x c -c - -o $$@
endef
embed = $(eval $(call embed_rule,$(1),$(2)))

$(call embed,built_in_scenes,$(call files_under,examples/scenes))
