# Turns a new mount namespace into a machine with the user `dev`, who may use sudo with the password `sesame`.
# Everything lies in memory, and is gone when this process's input closes.
#
# Arguments: an empty folder, and the lazysql binary.
set -eu
PATH=/usr/sbin:/usr/bin:/sbin:/bin
box=$1
mount -t tmpfs -o mode=755 none "$box"
mkdir -m 755 "$box/bin" "$box/home" "$box/lib" "$box/run" "$box/log"
install -m 755 "$2" "$box/bin/lazysql"
# In a user namespace the real root's files belong to nobody, so sudo needs copies of its own.
install -m 4755 "$(command -v sudo)" "$box/bin/sudo"
cp -r /usr/libexec/sudo "$box/plugins"
cp -r --preserve=mode /etc "$box/etc" 2>/dev/null || true
mount --bind "$box/plugins" /usr/libexec/sudo
mount --bind "$box/etc" /etc
mount --bind "$box/bin" /usr/local/bin
mount --bind "$box/lib" /var/lib
mount --bind "$box/log" /var/log
mount --rbind "$box/run" /run
mount --bind "$box/home" /home

rm -f /etc/passwd /etc/group /etc/shadow /etc/sudoers /etc/sudo.conf /etc/pam.d/sudo
printf '%s\n' root:x:0:0::/home/root:/bin/sh dev:x:4321:4321::/home/dev:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: dev:x:4321: >/etc/group
printf '%s\n' 'root:*:::::::' "dev:$(openssl passwd -6 sesame):::::::" >/etc/shadow
printf '%s required pam_unix.so\n' auth account session >/etc/pam.d/sudo
cat >/etc/sudoers <<'END'
Defaults !fqdn, !lecture, !syslog, !mail_badpass, timestamp_timeout=0, passprompt="sudo password: "
Defaults secure_path="/usr/local/bin:/usr/bin:/bin"
dev ALL=(ALL) ALL
END
chmod 440 /etc/sudoers /etc/shadow
chmod 644 /etc/passwd /etc/group
install -d -m 700 /home/root
install -d -m 700 -o dev -g dev /home/dev
install -d -m 755 /home/data

echo ready
exec cat
