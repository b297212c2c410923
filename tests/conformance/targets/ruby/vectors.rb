# Writes the records of probe_vectors.json with the helper.

require 'json'
require 'nyx_probe'

JSON.parse(File.read(File.join(__dir__, '../../probe_vectors.json'))).each do |vector|
  args = vector['args'].map { |arg| arg.key?('Bytes') ? NyxProbe.bytes(arg['Bytes'].pack('C*')) : arg.values.first }
  __nyx_probe(vector['callee'], *args)
end
