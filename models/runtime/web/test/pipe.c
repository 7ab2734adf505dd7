// The C library as a pipe: pipe FILE.aem MANAGER. It first checks what a careless caller gets.
//
// With ISOLATED it defines the calls that start a thread, open a file or read a clock, so that any of them
// fails the test. The leak checker makes such calls itself.

#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aem.h"

#ifdef ISOLATED
#define FORBID(name)                                   \
    void forbidden_##name(void) __asm__(#name);        \
    void forbidden_##name(void) {                      \
        fputs("the library called " #name "\n", stderr); \
        abort();                                       \
    }
FORBID(pthread_create)
FORBID(open64)
FORBID(opendir)
FORBID(clock_gettime)
#endif

static uint8_t file[64 << 20];

static void refuses(const uint8_t *bytes, size_t length, const char *manager, const char *why) {
    AemStory *story = aem_open(bytes, length, manager);
    assert(strstr(aem_error(story), why) && strstr(aem_request(story, "{\"op\":\"state\"}"), why));
    aem_close(story);
}

int main(int count, char **arguments) {
    assert(count == 3);
    FILE *input = fopen(arguments[1], "rb");
    size_t length = fread(file, 1, sizeof file, input);
    fclose(input);

    refuses(NULL, 0, NULL, "not a file that `aem export` wrote");
    refuses(file, length - 1, NULL, "damaged");
    refuses(file, length, "nobody", "no manager `nobody`");
    assert(aem_error(NULL) && strstr(aem_request(NULL, "{}"), "error"));
    aem_close(NULL);

    AemStory *story = aem_open(file, length, arguments[2]);
    memset(file, 0, length);
    assert(aem_error(story) == NULL);
    assert(strstr(aem_request(story, NULL), "error") && strstr(aem_request(story, "\xff"), "error"));
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) puts(aem_request(story, line));
    free(line);
    aem_close(story);
    return 0;
}
