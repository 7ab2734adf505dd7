// What a game does to run a story through the C library: play FILE.aem [MANAGER]
//
// It plays the lines that are typed. docs/runtime.md says how to build it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aem.h"

static AemStory *open_story(const char *path, const char *manager) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) return NULL;
    fseek(file, 0, SEEK_END);
    long length = ftell(file);
    rewind(file);
    uint8_t *bytes = length < 0 ? NULL : malloc(length + 1);
    AemStory *story = bytes == NULL ? NULL : aem_open(bytes, fread(bytes, 1, length, file), manager);
    free(bytes);
    fclose(file);
    return story;
}

// A game would use its own JSON library. This prints the text of each event, or the error.
static void tell(const char *answer) {
    const char *key = strncmp(answer, "{\"error\"", 8) == 0 ? "\"error\":\"" : "\"text\":\"";
    const char *state = strstr(answer, "\"state\":");
    for (const char *at = strstr(answer, key); at != NULL && (state == NULL || at < state); at = strstr(at, key)) {
        for (at += strlen(key); *at != '"'; at++) {
            if (*at == '\\') at++;
            putchar(*at);
        }
        putchar('\n');
    }
}

int main(int count, char **arguments) {
    AemStory *story = count < 2 ? NULL : open_story(arguments[1], arguments[2]);
    if (story == NULL || aem_error(story) != NULL) {
        fprintf(stderr, "%s\n", story == NULL ? "Name a file that `aem export` wrote." : aem_error(story));
        aem_close(story);
        return 2;
    }
    tell(aem_request(story, "{\"op\":\"start\",\"seed\":1}"));
    char line[400], request[500];
    while (fgets(line, sizeof line, stdin) != NULL) {
        // What JSON would have to escape means nothing in a command.
        for (char *at = line; *at != 0; at++) {
            if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ') *at = ' ';
        }
        snprintf(request, sizeof request, "{\"op\":\"say\",\"text\":\"%s\"}", line);
        tell(aem_request(story, request));
    }
    aem_close(story);
    return 0;
}
