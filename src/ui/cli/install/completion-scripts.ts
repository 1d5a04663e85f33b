// Each script hands the words on the line to `cw completions --word`, and falls back to file names when it gets none.

const bash = (names: string[]): string => `_crossweave() {
  local typed=\${COMP_WORDS[COMP_CWORD]} before=() word
  # bash makes three words of --tool=claude.
  [[ $typed == = ]] && typed=
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || before+=("$word"); done
  COMPREPLY=($("$1" completions --word="$typed" -- "\${before[@]}" 2>/dev/null | cut -f1))
}
complete -o default -F _crossweave ${names.join(" ")}`;

const zsh = (names: string[]): string => `#compdef ${names.join(" ")}
_crossweave() {
  local line
  local -a found
  for line in \${(f)"$($words[1] completions --word="$PREFIX" -- "\${(@)words[2,CURRENT-1]}" 2>/dev/null)"}; do
    found+=("\${\${line%%$'\\t'*}//:/\\\\:}:\${line#*$'\\t'}")
  done
  if (( $#found )); then _describe -V cw found; else _files; fi
}
# Saved in a folder of $fpath, this file is itself the function that zsh calls.
if (( $+compstate )); then _crossweave; else compdef _crossweave ${names.join(" ")}; fi`;

const fish = (names: string[]): string => `function __crossweave
    set -l before (commandline -opc)
    set -l typed (commandline -ct)
    set -l found ($before[1] completions --word="$typed" -- $before[2..] 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
for name in ${names.join(" ")}
    complete --command $name --no-files --keep-order --arguments '(__crossweave)'
end`;

const powershell = (names: string[]): string =>
  `Register-ArgumentCompleter -Native -CommandName ${names.map((name) => `'${name}'`).join(", ")} -ScriptBlock {
    param($typed, $line, $cursor)
    $words = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $arguments = @('completions', "--word=$typed", '--') + @($words | Select-Object -Skip 1)
    $encoding = [Console]::OutputEncoding
    [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    try { $found = & $line.GetCommandName() @arguments 2>$null } finally { [Console]::OutputEncoding = $encoding }
    foreach ($candidate in $found) {
        $word, $description = $candidate -split "\`t"
        [Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$description ")
    }
}`;

/** This holds, for each shell, the script that completes the given command names. */
export const COMPLETION_SCRIPTS = new Map(Object.entries({ bash, zsh, fish, powershell }));
