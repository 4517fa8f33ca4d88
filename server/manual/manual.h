// Files that are printed from the tables of flags and fields, so that they cannot drift from the program.
#pragma once

void print_man_page(void);
void print_bash_completions(void);
void print_zsh_completions(void);
void print_fish_completions(void);
void print_scene_schema(void);
