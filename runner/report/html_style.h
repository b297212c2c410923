/* The HTML report's style sheet. */
#ifndef NYX_REPORT_HTML_STYLE_H
#define NYX_REPORT_HTML_STYLE_H

#include "base/buf.h"

/* Appends the <style> element, after a Content-Security-Policy that admits it and nothing else. */
void html_add_style(buf *out);

#endif
