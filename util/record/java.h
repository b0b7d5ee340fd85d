// SPDX-License-Identifier: GPL-2.0-only
/* Asks a Java virtual machine to write the names of its methods, without which its code has none.
 */
#pragma once

/*
 * The setting "JAVA_TOOL_OPTIONS=..." for the environment of @command, to free; or NULL if none of
 * its words is a Java launcher.
 */
char *java_setting(char *const *command);
