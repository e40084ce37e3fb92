"""Access that ended after a backup stays ended when the backup is restored."""

import html
import re
import subprocess

from tests.support.console import totp_code
from tests.support.engines import POSTGRES
from tests.support.server import PASSWORD, USER, fresh_server, post_form, submit


def test_every_ending_is_carried_over_and_a_dead_disk_lists_what_to_review(server, tmp_path):
    server.token("device", USER)
    admin, url = server.start().admin_session(), f"{server.url}/admin"
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    page = post_form(admin, f"{url}/people/1/sharing/", recipient="Sister").text
    submit(html.unescape(re.search(r'id="secret">([^<]+)', page)[1]), username="sister", **passwords)
    post_form(admin, f"{url}/auth/user/add/", username="former", is_superuser="on", **passwords)
    key = re.search(r'id="key">([^<]+)', admin.get(f"{url}/second-factor/").text)[1]
    page = post_form(admin, f"{url}/second-factor/", code=totp_code(key)).text
    used = re.search(r'id="codes">([^<]+)', page)[1].split()[0]
    server.command("backup", backup := tmp_path / "my backup")

    post_form(admin, f"{url}/people/1/sharing/", take_back=1)
    post_form(admin, f"{url}/auth/user/3/change/", username="former", is_superuser="on")
    post_form(server.log_in(), f"{url}/login/code/", code=used)
    page = admin.get(f"{url}/pulshealth/backupevent/").text
    key_command, restore = map(html.unescape, re.findall(r'<code class="ph-path">([^<]+)', page))
    server.stop()

    def shell(line):
        env = {name: value for name, value in server.env.items() if name != "PULS_DATA_DIR"}
        return subprocess.run(line, shell=True, env=env, cwd="/", check=True, capture_output=True, text=True)

    assert "AGE-SECRET-KEY" in shell(key_command).stdout
    said = shell(f"{restore} --force").stdout
    assert "former: Deactivated." in said and "sister: Took back the view of" in said
    assert server.query("SELECT username FROM auth_user WHERE is_active ORDER BY 1") == [
        ("admin",),
        ("sister",),
    ]
    assert server.query("SELECT COUNT(*) FROM accounts_grant") == [(0,)]
    codes = server.query("SELECT token FROM otp_static_statictoken")
    assert len(codes) == 9 and (used.replace("-", ""),) not in codes

    with fresh_server(POSTGRES) as new:
        said = new.command("restore", backup).stdout
        assert "former: Admin" in said and "sister: Views" in said
