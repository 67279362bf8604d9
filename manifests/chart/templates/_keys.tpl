{{/* Judges the keys that the schema does not list. Gives a JSON object of two lists: errors, and the
ignored keys. Values that were written for ESO often hold keys that no chart reads any more, so an
unknown key is an error only if it resembles one of ours, or in an object that ESO does not have. */}}
{{- define "syncd.unknownKeys" -}}
{{- $schema := .Files.Get "files/values.schema.json" | required "files/values.schema.json is missing from the chart: copy the chart's whole folder" | fromJson -}}
{{- $found := dict "errors" list "ignored" list -}}
{{- include "syncd.walkKeys" (dict "values" .Values "schema" $schema "prefix" "" "found" $found) -}}
{{- toJson $found -}}
{{- end -}}

{{/* Takes a dict of values, their schema, the prefix of their paths, and found, to which it adds. */}}
{{- define "syncd.walkKeys" -}}
{{- $known := .schema.properties -}}
{{- $others := get .schema "x-otherKeys" | default "ignored" -}}
{{- /* No other chart has these, so they are judged even in an object that charts share. */ -}}
{{- $oursAlone := list "allowPodIdentity" "allowPodCredentials" -}}
{{- range $key, $value := .values -}}
  {{- $path := print $.prefix $key -}}
  {{- if hasKey $known $key -}}
    {{- $schema := get $known $key -}}
    {{- if and $schema.properties (kindIs "map" $value) -}}
      {{- include "syncd.walkKeys" (dict "values" $value "schema" $schema "prefix" (print $path ".") "found" $.found) -}}
    {{- else if ($schema.items).properties -}}
      {{- range $i, $item := $value -}}
        {{- include "syncd.walkKeys" (dict "values" $item "schema" $schema.items "prefix" (printf "%s[%d]." $path $i) "found" $.found) -}}
      {{- end -}}
    {{- end -}}
  {{- else if has $key (get $.schema "x-ignoredKeys" | default list) -}}
    {{- $_ := set $.found "ignored" (append $.found.ignored $path) -}}
  {{- else if or (ne $others "foreign") (has $key $oursAlone) -}}
    {{- $fix := include "syncd.fixForKey" (dict "key" $key "value" $value "known" $known "prefix" $.prefix) -}}
    {{- if and (not $fix) (eq $others "refused") -}}
      {{- $fix = printf "the keys here are %s" (keys $known | sortAlpha | join ", ") -}}
    {{- end -}}
    {{- if $fix -}}
      {{- $_ := set $.found "errors" (append $.found.errors (printf "%s is not a value of this chart; %s" $path $fix)) -}}
    {{- else if eq $others "ignored" -}}
      {{- $_ := set $.found "ignored" (append $.found.ignored $path) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes a dict of an unknown key, its value, the known keys beside it, and their prefix. Says what
was meant, or nothing. */}}
{{- define "syncd.fixForKey" -}}
{{- /* These limit what the daemon may do, so a wrong indentation must not undo them. */ -}}
{{- $limits := list "allowPodIdentity" "allowPodCredentials" "shard" "scopedNamespace" "scopedRBAC" -}}
{{- $buried := "" -}}
{{- if kindIs "map" .value -}}
  {{- range $limits }}{{ if hasKey $.value . }}{{ $buried = . }}{{ end }}{{ end -}}
{{- end -}}
{{- $head := splitList "." .key | first -}}
{{- if has .key $limits -}}
  it belongs at the top level
{{- else if $buried -}}
  the {{ $buried }} in it belongs at the top level
{{- else if hasKey .known $head -}}
  a dot does not nest keys in YAML, so indent it below {{ .prefix }}{{ $head }}
{{- else -}}
  {{- with include "syncd.closest" (list .key (keys .known)) }}did you mean {{ $.prefix }}{{ . }}?{{ end -}}
{{- end -}}
{{- end -}}

{{/* Takes (list TEXT WORDS), and gives the word that the text is most likely a slip for, or nothing. */}}
{{- define "syncd.closest" -}}
{{- $text := first . | lower | replace "-" "" | replace "_" "" -}}
{{- /* A short text may have one slip, and a long one up to three. */ -}}
{{- $allowed := min 3 (add1 (div (len $text) 8)) -}}
{{- $fewest := add1 $allowed -}}
{{- $closest := "" -}}
{{- $related := "" -}}
{{- range last . | sortAlpha -}}
  {{- $word := lower . | replace "-" "" -}}
  {{- $shorter := min (len $text) (len $word) -}}
  {{- $gap := sub (max (len $text) (len $word)) $shorter -}}
  {{- if lt $gap $fewest -}}
    {{- $slips := include "syncd.slips" (list $text $word) | int64 -}}
    {{- if lt $slips $fewest }}{{ $fewest = $slips }}{{ $closest = . }}{{ end -}}
  {{- end -}}
  {{- /* A long name with a part added or left out, such as podIdentity. */ -}}
  {{- $overlaps := or (contains $text $word) (contains $word $text) -}}
  {{- if and $overlaps (gt $shorter 10) (not $related) }}{{ $related = . }}{{ end -}}
{{- end -}}
{{- $closest | default $related -}}
{{- end -}}

{{/* Takes a list of two words, and counts the letters that one has and the other lacks. Their order
does not count, which forgives swapped letters and is cheap enough for a template. */}}
{{- define "syncd.slips" -}}
{{- $unmatched := last . -}}
{{- $surplus := 0 -}}
{{- range $letter := first . | splitList "" -}}
  {{- if contains $letter $unmatched -}}
    {{- $parts := splitn $letter 2 $unmatched -}}
    {{- $unmatched = print $parts._0 $parts._1 -}}
  {{- else -}}
    {{- $surplus = add1 $surplus -}}
  {{- end -}}
{{- end -}}
{{- max $surplus (len $unmatched) -}}
{{- end -}}
