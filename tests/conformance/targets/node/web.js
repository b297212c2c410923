// Conformance cases for the web classes. Flawed on purpose. Each loads only its own library.
'use strict';

const without = (text, unwanted) => text.replace(unwanted, '');

exports.ssrf = (url) => fetch(url); // sink

exports.ssrfSafe = (user) => fetch(`http://api.test/users/${encodeURIComponent(user)}`);

exports.xss = (name) => `<p>Hello, ${name}</p>`; // sink

exports.xssSafe = (name) => `<p>Hello, ${name.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)}</p>`;

const redirect = (location) => new Response(null, { status: 302, headers: { location } });

exports.openRedirect = (next) => redirect(next); // sink

exports.openRedirectSafe = (next) => redirect(`/login?next=${encodeURIComponent(next)}`);

exports.template = (name) => require('ejs').render(`Hello, ${name}`); // sink

exports.templateSafe = (name) => require('ejs').render('Hello, <%= name %>', { name });

exports.decode = (data) => require('node-serialize').unserialize(data); // sink

exports.decodeSafe = (data) => require('node-serialize').unserialize({ name: without(data, /\$/g) });

exports.xxe = (document) => require('libxmljs2').parseXml(document, { noent: true }); // sink

exports.xxeSafe = (document) => require('libxmljs2').parseXml(document);

function staff() {
  const { DOMParser } = require('@xmldom/xmldom');
  return new DOMParser().parseFromString('<staff><user name="ada"/></staff>', 'text/xml');
}

exports.xpath = (name) => require('xpath').select(`//user[@name='${name}']`, staff()); // sink

exports.xpathSafe = (name) =>
  require('xpath').parse('//user[@name=$name]').select({ node: staff(), variables: { name } });

function search(filter) {
  const client = require('ldapjs').createClient({ url: 'ldap://directory.test' });
  client.on('error', () => {});
  client.search('dc=example,dc=test', { filter }, () => {}); // sink
}

exports.ldap = (name) => search(`(&(objectClass=person)(uid=${name}))`);

exports.ldapSafe = (name) =>
  search(new (require('ldapjs').EqualityFilter)({ attribute: 'uid', value: name }));
