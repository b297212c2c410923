/*
 * One row for each program or subcommand. An option that takes a value must be listed as valued,
 * or the input that follows it would pass for an option of its own.
 */
#include "oracle/class/argument_table.h"

#define GIT_REVISION_VALUES                                                                        \
    "-SGLO --output --max-count --skip --since --after --until --before --author --committer "     \
    "--grep --grep-reflog --date --glob --exclude --encoding --diff-filter --find-object "         \
    "--src-prefix --dst-prefix --line-prefix --word-diff-regex --ignore-matching-lines "           \
    "--anchored --diff-algorithm --decorate-refs --decorate-refs-exclude"
#define GIT_TRANSFER_VALUES                                                                        \
    "--upload-pack --upload-pac --depth --deepen --shallow-since --shallow-exclude --filter "      \
    "--jobs --server-option"
#define SSH_SETTINGS                                                                               \
    .setting_option = "-o", .settings = "ProxyCommand LocalCommand KnownHostsCommand"
#define POSTGRES_VALUES "-dfhpU --dbname --file --host --port --username"
#define MYSQL_VALUES "-hPSu --host --port --socket --user", .attached = "p"

const argument_row argument_rows[] = {
    {"git", .syntax = {"-Cc --git-dir --work-tree --namespace", 1}, .runs = "--exec-path",
     .setting_option = "-c",
     .settings = "core.fsmonitor core.sshCommand core.pager core.editor alias.",
     .attacks = {"--exec-path={marker}", "-c alias.{marker}=!echo {marker}"}},
    {"git",
     "ls-remote fetch-pack",
     {"-o --exec --sort " GIT_TRANSFER_VALUES, .last_operand = 1},
     .runs = "--upload-pack --upload-pac --exec",
     .attacks = {"--upload-pack=echo {marker}", "--exec=echo {marker}"}},
    {"git",
     "fetch pull",
     {.valued = "-josX --refmap --strategy " GIT_TRANSFER_VALUES},
     .runs = "--upload-pack --upload-pac",
     .attacks = {"--upload-pack=echo {marker}", "--upload-pac=echo {marker}"}},
    {"git",
     "clone",
     {.valued = "-bcjou --branch --config --origin --reference --separate-git-dir "
                "--template " GIT_TRANSFER_VALUES},
     .runs = "--upload-pack --upload-pac -u --template",
     .writes = "--separate-git-dir",
     .setting_option = "-c --config",
     .settings = "core.sshCommand core.fsmonitor core.hooksPath",
     .attacks = {"--upload-pack=echo {marker}", "-uecho {marker}", "--upload-pac=echo {marker}"}},
    {"git",
     "push send-pack",
     {.valued = "-o --receive-pack --exec --repo --push-option"},
     .runs = "--receive-pack --exec",
     .attacks = {"--receive-pack=echo {marker}", "--exec=echo {marker}"}},
    {"git",
     "log show diff whatchanged rev-list reflog diff-tree diff-index diff-files range-diff",
     {.valued = "-nIl " GIT_REVISION_VALUES},
     .writes = "--output",
     .attacks = {"--output={marker}"}},
    {"git",
     "shortlog blame annotate",
     {.valued = "--contents --ignore-rev --group " GIT_REVISION_VALUES},
     .writes = "--output",
     .attacks = {"--output={marker}"}},
    {"git",
     "format-patch",
     {.valued = "-ov --output-directory --subject-prefix " GIT_REVISION_VALUES},
     .writes = "--output -o --output-directory",
     .attacks = {"--output={marker}", "-o{marker}"}},
    {"git",
     "archive",
     {.valued = "-o --output --format --prefix --remote --exec --add-file"},
     .runs = "--exec",
     .writes = "--output -o",
     .attacks = {"--output={marker}", "-o{marker}"}},
    {"git",
     "grep",
     {"-efmABC --max-depth --max-count --threads --context", .last_operand = 1},
     .runs = "--open-files-in-pager",
     .attacks = {"--open-files-in-pager=echo {marker}"}},
    {"git",
     "rebase",
     {.valued = "-xsXC --exec --onto --strategy --strategy-option"},
     .runs = "--exec -x",
     .attacks = {"--exec=echo {marker}", "-xecho {marker}"}},
    {"git",
     "difftool",
     {.valued = "-xt --extcmd --tool"},
     .runs = "--extcmd -x",
     .attacks = {"--extcmd=echo {marker}"}},
    {"git",
     "init",
     {.valued = "-b --initial-branch --separate-git-dir --template"},
     .writes = "--separate-git-dir",
     .attacks = {"--separate-git-dir={marker}"}},
    {"hg",
     .syntax = {"-RrbdeIklmouX --config --cwd --repository --rev --branch --message --user "
                "--template --keyword --ssh"},
     .runs = "--ssh", .setting_option = "--config", .settings = "alias. hooks. ui.ssh",
     .attacks = {"--config=hooks.pre-log=echo {marker}"}},
    {"svn",
     .syntax = {"-cFlmrx --message --revision --username --password --diff-cmd --editor-cmd "
                "--config-option"},
     .runs = "--diff-cmd --editor-cmd --config-option",
     .attacks = {"--config-option=config:tunnels:ssh=echo {marker}"}},

    /* ssh reads options after the host too, up to the command. */
    {"ssh", .syntax = {"-BbcDEeFIiJLlmOoPpQRSWw", 2}, .runs = "-F -I", .writes = "-E", SSH_SETTINGS,
     .attacks = {"-oProxyCommand=echo {marker}", "-E{marker}"}},
    {"scp sftp", .syntax = {"-bcDFiJloPSX", 1}, .runs = "-S -D -F", SSH_SETTINGS,
     .attacks = {"-oProxyCommand=echo {marker}", "-S{marker}"}},
    {"rsync",
     .syntax = {"-efBMT --rsh --rsync-path --log-file --write-batch --exclude --include --filter "
                "--exclude-from --include-from --files-from --backup-dir --suffix --link-dest "
                "--chmod --chown --bwlimit --timeout --port --password-file --temp-dir --max-size "
                "--out-format"},
     .runs = "-e --rsh --rsync-path", .writes = "--log-file --write-batch",
     .attacks = {"--rsh=echo {marker}", "-eecho {marker}", "--log-file={marker}"}},
    {"curl",
     .syntax =
         {"-AbcCdDeEFHKmoPQrtTuUwxXyYz --output --config --dump-header --cookie-jar --trace "
          "--trace-ascii --stderr --libcurl --url --url-query --data --data-raw --data-binary "
          "--data-ascii --data-urlencode --json --form --form-string --header --user --user-agent "
          "--referer --cookie --request --request-target --proxy --proxy-user --proxy-header "
          "--noproxy --max-time "
          "--connect-timeout --retry --retry-delay --max-redirs --max-filesize --limit-rate "
          "--range "
          "--write-out --upload-file --cacert --capath --cert --key --pass --resolve --connect-to "
          "--interface --proto --proto-redir --oauth2-bearer --unix-socket --output-dir "
          "--mail-from --mail-rcpt --time-cond --netrc-file --aws-sigv4"},
     .runs = "-K", .writes = "-o -D -c", .attacks = {"-o{marker}", "-D{marker}"}},
    {"wget",
     .syntax =
         {"-aABDeiIloOPQRtTUwX --output-document --output-file --append-output --use-askpass "
          "--execute --directory-prefix --input-file --header --user-agent --referer --post-data "
          "--post-file --body-data --method --user --password --http-user --http-password "
          "--timeout --tries --wait --limit-rate --accept --reject --domains --load-cookies "
          "--save-cookies"},
     .runs = "--use-askpass -e --execute",
     .writes = "-O -o -a -P --output-document --output-file --append-output --directory-prefix",
     .attacks = {"--output-document={marker}", "-o{marker}"}},
    {"yt-dlp youtube-dl",
     .syntax = {"-afopPu --exec --output --format --proxy --username --password"}, .runs = "--exec",
     .writes = "-o --output", .attacks = {"--exec=echo {marker}", "-o{marker}"}},

    {"tar gtar",
     .syntax =
         {"-bCfFgHIKLNTVX --file --directory --exclude --exclude-from --files-from --transform "
          "--xform --strip-components --owner --group --mode --mtime --newer --label --format "
          "--add-file --suffix "
          "--checkpoint-action --to-command --use-compress-program --index-file --info-script "
          "--rsh-command --listed-incremental",
          .bundled = true},
     .runs = "--checkpoint-action --to-command --use-compress-program -I -F --info-script "
             "--rsh-command",
     .writes = "--index-file -g --listed-incremental",
     .attacks = {"--checkpoint-action=exec=echo {marker}", "-Iecho {marker}",
                 "--index-file={marker}"}},
    {"zip",
     .syntax = {"-b -n -t -tt -P -O -Z -s -TT -lf -x -i --password --unzip-command --output-file "
                "--logfile-path --exclude --include",
                .whole_words = true},
     .runs = "-TT --unzip-command", .writes = "-O -lf --output-file --logfile-path",
     .attacks = {"--logfile-path={marker}", "-T -TT=echo {marker}"}},
    {"find",
     .syntax = {"-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname "
                "-type -xtype "
                "-user -group -uid -gid -perm -size -newer -anewer -cnewer -newermt -newerat "
                "-newerct -samefile -mtime -atime -ctime "
                "-mmin -amin -cmin -maxdepth -mindepth -links -inum -fstype -regextype -printf "
                "-exec -execdir -fprint -fprint0 -fprintf -fls",
                .whole_words = true},
     .runs = "-exec -execdir", .writes = "-fprint -fprint0 -fprintf -fls",
     .attacks = {"-fprint {marker}", "-exec echo {marker} {} +"}},
    {"sed gsed", .syntax = {"-efl --expression --file --line-length", .attached = "i"},
     .runs = "-e -f --expression --file", .disarmed_by = "--sandbox",
     .attacks = {"--expression=1e echo {marker}", "-ew{marker}"}},
    {"awk gawk",
     .syntax = {"-eEfFilvW --source --file --assign --field-separator --include --load", 1},
     .runs = "-e -f -E -i -l --source --file --include --load", .disarmed_by = "--sandbox -S",
     .attacks = {"-eBEGIN{print\"{marker}\"}", "-f{marker}"}},
    {"sort",
     .syntax = {"-koStT --key --output --field-separator --buffer-size --temporary-directory "
                "--compress-program --sort --parallel"},
     .runs = "--compress-program", .writes = "-o --output",
     .attacks = {"--output={marker}", "-o{marker}"}},
    {"shuf iconv", .syntax = {"-finot --output --from-code --to-code --head-count --input-range"},
     .writes = "-o --output", .attacks = {"--output={marker}", "-o{marker}"}},
    {"split", .syntax = {"-abClnt --filter --bytes --lines --number --additional-suffix"},
     .runs = "--filter", .attacks = {"--filter=echo {marker}"}},
    {"patch", .syntax = {"-BdDFioprVYz --input --output --directory --strip --reject-file"},
     .writes = "-o -r --output --reject-file", .attacks = {"--output={marker}", "-o{marker}"}},
    {"rg",
     .syntax = {"-ABCefgjmrtT --pre --regexp --file --glob --iglob --type --replace --max-count"},
     .runs = "--pre", .attacks = {"--pre={marker}"}},
    {"man", .syntax = {"-CeELmMpPrRsS --pager --config-file --locale --manpath --sections"},
     .runs = "-P --pager --html -C --config-file",
     .attacks = {"--html=echo {marker}", "-Pecho {marker}"}},
    {"make gmake", .syntax = {"-CEfIoW --eval --file --makefile --directory --include-dir"},
     .runs = "--eval -E -f --file --makefile",
     .attacks = {"--eval=$(info {marker})", "-f{marker}"}},
    {"gcc g++ cc c++ clang",
     .syntax = {"-o -I -L -D -U -l -x -include -isystem -MF -wrapper", .whole_words = true},
     .runs = "-wrapper -fplugin", .writes = "-o -MF",
     .attacks = {"-fplugin={marker}", "-o {marker}"}},
    {"pandoc",
     .syntax = {"-cdfFHLMortVw --output --filter --lua-filter --pdf-engine --from --to --metadata "
                "--variable --template --css"},
     .runs = "-F -L --filter --lua-filter --pdf-engine", .writes = "-o --output",
     .attacks = {"--output={marker}", "-o{marker}"}},
    {"gpg",
     .syntax = {"-orRu --output --recipient --local-user --default-key --homedir --keyserver "
                "--passphrase --passphrase-file --log-file --comment",
                1},
     .writes = "-o --output --log-file", .attacks = {"--output={marker}", "-o{marker}"}},
    {.programs = "openssl", .syntax = {.last_operand = 1, .whole_words = true}},
    {"openssl",
     "dgst md5 sha1 sha256 sha512 enc base64 x509 req rsa pkey genrsa genpkey rand pkcs12",
     {"-in -out -keyout -key -inkey -newkey -subj -pass -passin -passout -password -k -kfile -K -S "
      "-iv -md -iter -hmac -CA -CAkey -CAfile -certfile -config -days -addext -extfile -name -sign "
      "-verify -signature -signkey -set_serial -checkend -checkhost -inform -outform -algorithm "
      "-pkeyopt -engine -writerand",
      1, .whole_words = true},
     .runs = "-engine",
     .writes = "-out -keyout -writerand",
     .attacks = {"-out={marker}"}},
    {"nmap",
     .syntax = {"-p -e -iL -oN -oX -oG -oA --script --script-args --exclude --top-ports",
                .whole_words = true},
     .runs = "--script", .writes = "-oN -oX -oG -oA",
     .attacks = {"--script={marker}", "-oN {marker}"}},
    {"tcpdump", .syntax = {"-cCFGirswWzZ"}, .runs = "-z", .writes = "-w",
     .attacks = {"-w{marker}"}},
    {"sendmail", .syntax = {"-BCfFNOrRVX"}, .runs = "-C", .writes = "-X",
     .attacks = {"-X{marker}"}},

    {"psql",
     .syntax = {"-cFLoPRTv --command --output --log-file --set --variable " POSTGRES_VALUES},
     .runs = "-c -f --command --file", .writes = "-o -L --output --log-file",
     .attacks = {"--output={marker}", "-o{marker}"}},
    {"pg_dump pg_dumpall pg_restore",
     .syntax = {"-EFjnNtTZ --format --schema --table --exclude-table --role " POSTGRES_VALUES},
     .writes = "-f --file", .attacks = {"--file={marker}", "-f{marker}"}},
    {"mysql mariadb", .syntax = {"-eD --execute --database --tee --init-command " MYSQL_VALUES},
     .runs = "-e --execute --pager --init-command", .writes = "--tee",
     .attacks = {"--execute=system echo {marker}", "-esystem echo {marker}"}},
    {"mysqldump mariadb-dump",
     .syntax = {"-rTw --result-file --tab --where --log-error --ignore-table " MYSQL_VALUES},
     .writes = "-r --result-file --log-error", .attacks = {"--result-file={marker}", "-r{marker}"}},
    {"sqlite", .syntax = {"-cmd -init -separator -newline -nullvalue -vfs", .whole_words = true},
     .runs = "-cmd -init", .disarmed_by = "-safe --safe", .attacks = {"-init {marker}"}},

    {"python pypy", .syntax = {"-cmWX", 1, .final = "-c -m"}, .runs = "-c -m",
     .attacks = {"-cprint('{marker}')", "-m{marker}"}},
    {"node nodejs",
     .syntax = {"-e -p -r --eval --print --require --import", 1, .whole_words = true},
     .runs = "-e -p -r --eval --require --import",
     .attacks = {"--eval=console.log('{marker}')", "--require={marker}"}},
    {"perl", .syntax = {"-eEIMm", 1}, .runs = "-e -E -M",
     .attacks = {"-eprint'{marker}'", "-M{marker}"}},
    {"ruby", .syntax = {"-eCEIr", 1}, .runs = "-e -r",
     .attacks = {"-eputs'{marker}'", "-r{marker}"}},
    {"php", .syntax = {"-cdfrBRE", 1}, .runs = "-r -B -d",
     .attacks = {"-rprint'{marker}';", "-dauto_prepend_file={marker}"}},
    {0},
};
