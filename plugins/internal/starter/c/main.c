// This plugin finds the marks that an unfinished merge leaves in a file.
// Replace check with your own measurement.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int files, findings;

// fail ends the run, which makes the gate's verdict "error".
static void fail(const char *why) {
	fputs(why, stderr);
	exit(1);
}

// check prints the findings of one file. path is JSON, quotes included.
static void check(FILE *file, const char *path, int length) {
	char *line = NULL;
	size_t room = 0;
	for (int number = 1; getline(&line, &room, file) >= 0; number++) {
		if (strncmp(line, "<<<<<<< ", 8) == 0) {
			printf("%s{\"rule\":\"merge-conflict\",\"path\":%.*s,\"line\":%d,", findings++ ? "," : "", length, path, number);
			printf("\"message\":\"this conflict has not been resolved\"}");
		}
	}
	if (ferror(file)) fail("cannot read a file");
	free(line);
}

// The request is compact JSON, so these three functions are parser enough.

// skip returns the comma, colon or bracket that follows the value at p.
static char *skip(char *p) {
	for (int depth = 0; *p; p++) {
		if (*p == '"') {
			while (*++p != '"') p += *p == '\\';
		} else if (*p == '{' || *p == '[') {
			depth++;
		} else if (depth == 0 && strchr(",:]}", *p)) {
			break;
		} else if (*p == '}' || *p == ']') {
			depth--;
		}
	}
	return p;
}

// field returns the value of an object's field, or NULL. name includes its quotes.
static char *field(char *object, const char *name) {
	for (char *p = object; *p == '{' || *p == ',';) {
		char *value = skip(p + 1) + 1;
		if (strncmp(p + 1, name, strlen(name)) == 0) return value;
		p = skip(value);
	}
	return NULL;
}

// text returns a copy of the string at p, with its escapes undone.
static char *text(char *p) {
	char *copy = calloc(skip(p) - p, 1), *out = copy;
	for (p++; *p != '"'; p++) {
		unsigned code;
		if (*p != '\\') {
			*out++ = *p;
		} else if (*++p != 'u') {
			const char *escapes = "bfnrt", *at = strchr(escapes, *p);
			*out++ = at ? "\b\f\n\r\t"[at - escapes] : *p;
		} else if (sscanf(p, "u%4x", &code) == 1 && code < 0x80) {
			*out++ = code;
			p += 4;
		} else {
			fail("cannot decode a file's name");
		}
	}
	return copy;
}

int main(void) {
	char *request = NULL;
	size_t room = 0;
	if (getdelim(&request, &room, '\0', stdin) < 0) fail("there is no request");
	if (atoi(field(request, "\"version\"")) != 1) fail("this plugin knows protocol version 1");

	printf("{\"version\":1,\"findings\":[");
	for (char *p = field(request, "\"files\""); *p != ']' && p[1] == '{'; p = skip(p + 1), files++) {
		char *path = field(p + 1, "\"path\""), *at = field(p + 1, "\"at\"");
		char *name = text(at ? at : path);
		FILE *file = fopen(name, "r");
		if (!file) fail("cannot open a file");
		check(file, path, skip(path) - path);
		fclose(file);
		free(name);
	}
	printf("],\"metrics\":{\"files\":%d}}\n", files);
	return 0;
}
