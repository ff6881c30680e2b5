#compdef modellint

_modellint_rules() {
  local -a ids
  ids=(${(f)"$(modellint rules --format json 2>/dev/null | grep -oE '"id": ?"[^"]+' | cut -d '"' -f 4)"})
  compadd "$@" -- ${(u)ids%%/*} $ids
}

_modellint_report() {
  if compset -P 1 '*='; then _files; else compadd -S = text json sarif github gitlab junit markdown; fi
}

local -a commands=(
  'check:lint models'
  'diff:report what a new version of a model breaks'
  'inspect:show signatures, tensors, ops and sizes'
  'rules:list the rules'
  'explain:say what a rule finds and what to do'
  'config:show the settings that apply to a model'
  'init:write a commented modellint.yaml'
  'merge:join JSON reports'
  '--help:show the commands'
  '--version:show the version'
)
local -a color=('--color=[when to use colours]:when:(auto always never)')
local -a message_type=('--type=[read the named files as this message]:message:')
local -a config=(
  '(--no-config)--config=[use this config for every model]:file:_files'
  '(--config)--no-config[use no config]'
)
local -a reports=(
  $color
  '--format=[format of standard output]:format:(text json sarif github gitlab junit markdown)'
  '*--report=[also write this report]:FORMAT=FILE:_modellint_report'
  '(-q --quiet)'{-q,--quiet}'[print the diagnostics alone]'
  '--allow-empty[finding no model is not a failure]'
)
local -a run=(
  $config $reports $message_type
  '*--select=[run only these rules]:rules:_sequence _modellint_rules'
  '*--ignore=[do not run these rules]:rules:_sequence _modellint_rules'
  '--fail-on=[what fails the run]:level:(error warning note never)'
  '--baseline=[report only what is new]:file:_files'
  '--write-baseline=[record what there is now]:file:_files'
  '--no-weights[do not read tensor data]'
  '(-j --jobs)'{-j+,--jobs=}'[number of threads]:threads:'
  '--files-from=[read paths from this file]:file:_files'
  '--shard=[take one part of the models]:K/N:'
  '*:path:_files'
)
local -a specs

if (( CURRENT == 2 )); then
  _describe command commands
  return
fi

case $words[2] in
  check) specs=(
    $run
    '--tensorflow=[the release that must load the model]:release:'
    '--keras=[the release of Keras that must load the model]:release:'
    '--checkpoint=[compare the graph with this checkpoint]:prefix:_files'
    '--changed[check what these changed files affect]'
  ) ;;
  diff) specs=($run '--against=[compare with this commit]:commit:' '--values[list the tensors whose values changed]') ;;
  inspect) specs=(
    $config $message_type
    '--values[add the statistics of each tensor]'
    '--format=[format of standard output]:format:(text json html policy)'
    '*:path:_files'
  ) ;;
  rules) specs=($config $color '--format=[format of standard output]:format:(text json markdown schema)' '*:rule:_modellint_rules') ;;
  explain) specs=($config $color '*:rule:_modellint_rules') ;;
  config) specs=($config $color '--format=[format of standard output]:format:(text json)' ':path:_files') ;;
  init) specs=('--force[replace an existing config]' ':folder:_files -/') ;;
  merge) specs=($reports '--allow-partial[a shard without a report is not a failure]' '*:report:_files') ;;
esac
shift words
(( CURRENT-- ))
_arguments -S '(- *)'{-h,--help}'[show the options]' $specs
