<?xml version="1.0"?>
<ruleset name="nyx-dyn">
  <description>PSR-12, syntax, strict types and dead code.</description>
  <file>../lang-shims/php</file>
  <exclude-pattern>*/targets/*</exclude-pattern>
  <arg name="extensions" value="php"/>
  <rule ref="PSR12"/>
  <rule ref="Generic.PHP.Syntax"/>
  <rule ref="Generic.PHP.RequireStrictTypes"/>
  <rule ref="Generic.PHP.DeprecatedFunctions"/>
  <rule ref="Generic.CodeAnalysis.EmptyStatement"/>
  <rule ref="Squiz.PHP.NonExecutableCode"/>
</ruleset>
