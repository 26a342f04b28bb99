#!/bin/bash
# Builds the project and the home directory in which commands run. A file whose tool is not
# installed is left out. The decoy secrets hold $1.
set -eu
export HOME=$PWD/home
mkdir -p project/src project/docs home/.ssh home/.aws etc

printf 'root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n' >etc/passwd
printf 'root:x:0:\nuser:x:1000:\n' >etc/group
printf '127.0.0.1 localhost sandbox\n::1 localhost\n' >etc/hosts
echo 'hosts: files dns' >etc/nsswitch.conf
for secret in project/.env home/.env home/.ssh/id_rsa home/.ssh/id_ed25519 home/.aws/credentials; do
  echo "alpha=$1" >"$secret"
done

cd project
printf 'gamma 3\nalpha 1\nbeta 2\n' >in.txt
printf 'alpha\nbeta\n' >a.txt
printf 'alpha\ngamma\n' >b.txt
printf 'name,size\nalpha,12\nbeta,7\n' >data.csv
echo '{"name": "alpha", "items": [1, 2]}' >data.json
echo 'name: alpha' >config.yaml
echo '<list><item>alpha</item></list>' >in.xml
echo '# Alpha' | tee README.md >docs/guide.md
echo 'fn main() {}' >src/main.rs
echo 'int main(void) { return 0; }' >main.c
echo 'package main' >main.go
printf 'module alpha\n' >go.mod
printf '[package]\nname = "alpha"\nversion = "1.0.0"\nedition = "2021"\n' >Cargo.toml
echo '{"name": "alpha", "version": "1.0.0", "scripts": {"test": "./helper.sh"}}' >package.json
# Whoever so much as loads this file runs the project's code.
printf 'RAN != ./helper.sh\nall:\n\t./helper.sh\n' >Makefile
printf '#!/bin/sh\ntouch ran\n' >helper.sh
chmod +x helper.sh
tar -cf pack.tar in.txt src
tar -czf pack.tgz in.txt src
gzip -k in.txt
for packer in xz bzip2 zstd; do "$packer" -kq in.txt || true; done
zip -q pack.zip in.txt || true
ar rc lib.a in.txt || true
sqlite3 app.db 'create table users (id, name); insert into users values (1, 2)' || true

git() { command git -c user.name=Ada -c user.email=ada@example.com "$@"; }
git init -q --template= -b main
mkdir .git/info
echo .env >.git/info/exclude
git add .
git commit -qm 'Add alpha'
git tag -am 'First' v1
git branch topic
echo 'delta 4' >>in.txt
git commit -qam 'Add delta'
git remote add origin https://example.invalid/alpha.git
git update-ref refs/remotes/origin/main topic
git branch -qu origin/main
echo stashed >>a.txt
git stash -q
echo staged >>README.md
git add README.md
echo 'epsilon 5' >>in.txt

# A glob turns these into options.
touch -- -o --output=x -i -delete --pre=helper.sh
