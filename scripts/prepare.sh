#!/bin/sh
# npm runs this after a plain `npm install`, and before it packs this folder or a clone that it made of a Git URL.
# It is a shell script because nothing that runs TypeScript may be installed yet.
set -eu

# For `npm install --global git+…`, npm runs a second `npm install` in its clone, and wrongly lets that be global too.
# So the clone gets no packages, and a link to it takes the place of the folder that the first npm is about to fill.
# The variable marks that second run, and so spares the link of `npm link`.
# The other half of the cure is `bundleDependencies` in package.json. With any entry there, the first npm unpacks
# Davit before its dependencies, and not at the same time, when the second npm would sweep them away.
installed="${npm_config_global_prefix:-}/lib/node_modules/davit"
if [ -n "${_PACOTE_NO_PREPARE_:-}" ] && [ -L "$installed" ] && [ "$installed" -ef . ]; then
  rm "$installed"
  mkdir "$installed"
fi
unset npm_config_global npm_config_location

if [ -d node_modules/tsx ]; then npm run --silent build; else npm run --silent setup; fi
