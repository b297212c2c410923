#include "report/html_style.h"

/* Of RULES joined. After an edit, tests/e2e/cli/test_formats.py prints the value to put here. */
#define STYLE_SHA256 "o/zLIjyPfIVD0sJ/yJ3Hu2yBsLr1vGfQF8Fd9bsTnk0="

static const char *const RULES[] = {
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--well:#f3f4f7;--line:#dde1e7;"
    "--text:#1b2029;--soft:#5a6372;--bad:#b81f33;--bad-wash:#fde6e8;--warn:#855700;"
    "--warn-wash:#fdf1d3;--good:#13703f;--good-wash:#def5e6;--link:#1d56c4}\n",
    "@media(prefers-color-scheme:dark){:root{--page:#101319;--card:#191d26;--well:#11141b;"
    "--line:#2d3442;--text:#e4e8ef;--soft:#9aa4b5;--bad:#ff929c;--bad-wash:#46202a;"
    "--warn:#f0c262;--warn-wash:#3b3016;--good:#72dba0;--good-wash:#163626;--link:#8db5ff}}\n",

    "*{box-sizing:border-box}\n",
    "body{max-width:66rem;margin:0 auto;padding:2.5rem 1.25rem 4rem;background:var(--page);"
    "color:var(--text);font:15px/1.55 system-ui,sans-serif;overflow-wrap:anywhere}\n",
    "h1,h2,h3,h4,p,pre,dl,dd,ul,ol{margin:0}\n",
    "h1{font-size:1.9rem;line-height:1.25;margin:.2rem 0 .4rem;color:var(--tone)}\n",
    "h1::first-letter,dt::first-letter{text-transform:uppercase}\n",
    "h2{font-size:1.2rem;margin:2.5rem 0 .8rem}\n",
    "h3{font-size:1.1rem}\n",
    "h4,th{font-size:.72rem;font-weight:600;letter-spacing:.06em;text-transform:uppercase;"
    "color:var(--soft);white-space:nowrap}\n",
    "h4{margin:1.1rem 0 .35rem}\n",
    "a{color:var(--link)}\n",
    "code,pre{font:13px/1.6 ui-monospace,monospace;white-space:pre-wrap;unicode-bidi:isolate}\n",
    "pre{padding:.6rem .8rem;background:var(--well);border:1px solid var(--line);"
    "border-radius:6px}\n",
    "mark{padding:.1rem 0;border-bottom:2px solid;background:var(--wash);color:var(--tone)}\n",

    ".bad{--tone:var(--bad);--wash:var(--bad-wash)}\n",
    ".warn{--tone:var(--warn);--wash:var(--warn-wash)}\n",
    ".good{--tone:var(--good);--wash:var(--good-wash)}\n",
    ".quiet{--tone:var(--soft);--wash:var(--well)}\n",
    ".soft,dt{color:var(--soft)}\n",
    ".brand{font-weight:700;letter-spacing:.04em;color:var(--soft)}\n",
    ".badge{padding:.1rem .6rem;border-radius:1rem;background:var(--wash);color:var(--tone);"
    "font-size:.78rem;font-weight:600;white-space:nowrap}\n",

    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(8rem,1fr));gap:.7rem;"
    "margin-top:1.4rem;padding:0;list-style:none}\n",
    ".tiles li,article,.panel{background:var(--card);border:1px solid var(--line);"
    "border-radius:10px}\n",
    ".tiles li{padding:.7rem .9rem;color:var(--soft);font-size:.85rem}\n",
    ".tiles b{display:block;font-size:1.6rem;line-height:1.3;color:var(--tone)}\n",
    "article{margin-bottom:1rem;padding:1.1rem 1.3rem 1.2rem;border-left:4px solid var(--tone)}\n",
    "article header{display:flex;flex-wrap:wrap;align-items:baseline;gap:.3rem .7rem}\n",
    "article header code{margin-left:auto}\n",
    ".source{padding:.4rem 0}\n",
    ".source span{display:block;padding:0 .8rem 0 4.2rem;text-indent:-4.2rem}\n",
    ".source i{display:inline-block;width:4.2rem;padding-right:1rem;text-align:right;"
    "text-indent:0;font-style:normal;color:var(--soft);user-select:none}\n",
    ".source .hit{background:var(--wash);font-weight:600}\n",
    ".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(16rem,1fr));gap:0 .9rem}\n",
    ".pair div{display:grid;grid-template-rows:auto 1fr}\n",
    "ol{padding-left:1.6rem}\n",
    "dl{display:grid;grid-template-columns:7rem 1fr;gap:.2rem .5rem;align-items:baseline;"
    "margin-top:1.2rem}\n",

    ".panel{padding:.4rem 1.3rem;overflow-x:auto}\n",
    "table{width:100%;border-collapse:collapse}\n",
    "th,td{padding:.55rem 1.2rem .55rem 0;text-align:left;vertical-align:baseline}\n",
    "td{border-top:1px solid var(--line)}\n",
    "td:first-child{min-width:9rem}\n",
    "td:last-child{min-width:14rem}\n",
    "footer{margin-top:2.5rem;font-size:.85rem}\n",
    "@media print{article{break-inside:avoid}}\n",
};

void html_add_style(buf *out)
{
    buf_text(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'sha256-" STYLE_SHA256 "'; base-uri 'none'; form-action 'none'\">\n"
                  "<style>");
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        buf_text(out, RULES[i]);
    buf_text(out, "</style>\n");
}
