# frozen_string_literal: true

# Hooks an interpreter that the target started. RUBYOPT names this file.

if RUBY_VERSION.to_i >= 3 && ENV.key?('NYX_PROBE_PATH')
  require_relative 'nyx_shim/hooks'

  NyxShim::Recorder.join_parent
  NyxShim::Hooks.install
end
