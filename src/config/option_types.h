/* The kinds of value that an option can take, each with the type of its field. */
#pragma once

#include "config/option.h"

/* type_single.c */
extern const OptionType type_switch;       /* gboolean */
extern const OptionType type_count;        /* int */
extern const OptionType type_duration;     /* int, in milliseconds */
extern const OptionType type_choice_index; /* int: which of the choices in value_name */
extern const OptionType type_choice;       /* char *, as are the rest */
extern const OptionType type_text;
extern const OptionType type_path;
extern const OptionType type_file; /* one that exists, named with or without its extension */
extern const OptionType type_name_or_path;
extern const OptionType type_tsconfig;
extern const OptionType type_editor;

/* type_list.c */
extern const OptionType type_texts; /* GStrv, as are all but the last two */
extern const OptionType type_words; /* they may be joined by commas */
extern const OptionType type_pairs; /* KEY=VALUE likewise, or an object */
extern const OptionType type_paths;
extern const OptionType type_modules;
extern const OptionType type_regexes;
extern const OptionType type_ids;
extern const OptionType type_reporters;
extern const OptionType type_patterns;        /* GPtrArray of Pattern */
extern const OptionType type_joined_patterns; /* the same; commas outside braces part them */

/* type_map.c. Of two entries with one name the nearer wins, but triggers add up. */
extern const OptionType type_env;      /* GStrv */
extern const OptionType type_triggers; /* GPtrArray of Trigger */
extern const OptionType type_groups;   /* GPtrArray of Group */
extern const OptionType type_keys;     /* GPtrArray of KeyBinding */

/* type_special.c */
extern const OptionType type_opposite;         /* gboolean, which another option sets directly */
extern const OptionType type_strict_check;     /* gboolean; it also turns type_check on */
extern const OptionType type_shuffle;          /* gboolean; it also sets seed */
extern const OptionType type_compiler_options; /* cJSON *; given a path, it sets project instead */
extern const OptionType type_thresholds;       /* double[THRESHOLD_COUNT] */
extern const OptionType type_node_options;     /* GStrv, which another option owns */
extern const OptionType type_launch;           /* char * */
extern const OptionType type_launch_shortcut;  /* the same field, which another option owns */
extern const OptionType type_shard;            /* Shard */

/* type_runners.c */
extern const OptionType type_runners; /* GPtrArray of CustomRunner */

/* Checks --runner, and adds each runner's triggers to the config's. Call it after all settings. */
gboolean runners_finish(Config *config, GError **error);

typedef gboolean (*AddEntry)(gpointer field, const OptionValue *given, const cJSON *entry,
                             GError **error);

/* Calls add for each member of given's value, which must be an object like example. */
gboolean field_each_entry(gpointer field, const OptionValue *given, AddEntry add,
                          const char *example, GError **error);

void field_init_strv(gpointer field);
void field_clear_strv(gpointer field);
void field_clear_array(gpointer field);

/* An AddText that adds text as it is to a GStrv. */
gboolean field_add_text(gpointer field, const char *text, const char *dir, GError **error);
