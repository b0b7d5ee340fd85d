// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/glyph.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "ui/format/escape.h"

static locale_t unicode;

static void load_unicode(void)
{
	unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static unsigned width_of(uint32_t code)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (code < 0x80 || glyph_stand_in(code))
		return 1;
	pthread_once(&once, load_unicode);
	locale_t previous = uselocale(unicode);
	int width = wcwidth(code);

	uselocale(previous);
	return width < 0 ? 1 : width;
}

struct glyph glyph_at(const char *text)
{
	uint32_t code;
	size_t size = utf8_decode(text, &code);

	return size ? (struct glyph){ code, size, width_of(code) } : (struct glyph){ '?', 1, 1 };
}

char glyph_stand_in(uint32_t code)
{
	static const wchar_t drawn[] = L"─│├└┬·▲▼▸▾▏▎▍▌▋▊▉█▁▂▃▄▅▆▇░▒▓";
	static const char ascii[] = "-|++|.^v>v|||#####_.:-=+*.:*";
	const wchar_t *found = code < 0x80 ? NULL : wcschr(drawn, code);

	_Static_assert(COUNT_OF(drawn) == sizeof(ascii), "one stand-in for each character");
	return found ? ascii[found - drawn] : 0;
}

unsigned text_width(const char *text)
{
	unsigned width = 0;

	while (*text) {
		uint32_t code;
		size_t size = utf8_decode(text, &code);
		bool spelled = !size || acts_on_terminal(code);

		width += spelled ? sizeof("\\xNN") - 1 : width_of(code);
		text += spelled ? 1 : size;
	}
	return width;
}
