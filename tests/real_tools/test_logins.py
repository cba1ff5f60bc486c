"""A login in an address reaches the server, and nothing that is shown or stored."""

from user_home import NEW, OLD, PROGRAM, Index, UserHome, helper, old_cudnn, torch, wheel

# The second is percent-encoded, as one with such characters must be.
TORCH_LOGIN, INDEX_LOGIN = "builder:hunter2", "token:sesame%2F%40%231"
SECRETS = "hunter2|sesame"


class Logins(UserHome):
    def setUp(self):
        super().setUp()
        self.index.logins = {"whl": TORCH_LOGIN, "simple": "token:sesame/@#1"}
        self.serve_new_torch()

    def address(self, login, path):
        return self.index.url.replace("//", f"//{login}@") + path

    def hosts(self):
        return ["--torch-index", self.address(TORCH_LOGIN, "/whl"), "--index-url", self.address(INDEX_LOGIN, "/simple")]

    def expect(self, status, *command, **options):
        output = super().expect(status, *command, **options)
        self.assertNotRegex(output, SECRETS)
        return output

    def expect_none_stored(self):
        self.expect(1, "grep", "-rlE", SECRETS, ".", "--exclude-dir=pip")

    def test_no_plan_shows_one(self):
        machine = ["--gpu", "A100", "--driver", "none", "--toolkit", "--mirror", self.address(TORCH_LOGIN, "/nvidia")]
        for system, formats in (("ubuntu24.04", "text json sh dockerfile"), ("rocky9", "sh"), ("windows11", "ps1")):
            for name in formats.split():
                text = self.expect(0, PROGRAM, "plan", "--os", system, *machine, *self.wanted(), "--format", name)
                self.assertIn(self.index.url + "/whl/cu126", text)
                self.assertIn(".netrc", text)

    def test_no_error_shows_one(self):
        for wrong in ("ftp://builder:hunter2@host", "builder:hunter2@host", "https://host/simple?key=hunter2"):
            self.expect(2, PROGRAM, "plan", "--os", "debian12", "--index-url", wrong)
        self.expect(2, PROGRAM, "plan", "https://builder:hunter2@host/simple")

    def test_install_passes_it_on_and_stores_it_nowhere(self):
        for installer in ("pip", "uv"):
            with self.subTest(installer=installer):
                env = self.environment(installer + "-env", installer, torch(OLD), helper(1), old_cudnn())
                self.write("after-uninstall", "exit 9")
                self.expect(1, *self.install("--python", env, "--json"))
                self.expect_none_stored()
                self.assertIn("Going on with the install", self.expect(0, *self.install("--python", env)))
                self.assertEqual(self.torch_in(env), NEW)
                self.expect_none_stored()

    def test_the_default_index_gets_its_own_login(self):
        env = self.environment("env", "pip")
        self.index.add(wheel("jax", "0.6.2", {"jax/__init__.py": ""}))
        self.start(PROGRAM, "install", "--yes", "--framework", "jax==0.6.2", *self.hosts(), "--python", env)
        self.expect(0, env / "bin/python", "-c", "import jax")

    def test_another_server_on_the_same_host_gets_none(self):
        other = Index()
        self.addCleanup(other.server_close)
        self.addCleanup(other.shutdown)
        other.add(wheel("jax", "0.6.2", {"jax/__init__.py": ""}))
        flags = ["--framework", "jax==0.6.2", *self.hosts()[:2], "--index-url", other.url + "/simple"]
        self.start(PROGRAM, "install", "--yes", *flags, "--python", self.environment("env", "pip"))
        self.assertEqual(other.seen, {""})

    def test_download_passes_it_on(self):
        env = self.environment("env", "pip")
        self.expect(0, PROGRAM, "download", *self.wanted(), "--python", env, "--dir", "offline", "--json")
        self.assertTrue(list((self.home / "offline").rglob("torch-*.whl")))
        self.expect_none_stored()

    def test_a_script_takes_it_from_netrc(self):
        env = self.environment("env", "pip")
        self.expect(0, PROGRAM, "plan", *self.wanted(), "--python", env, "--format", "sh", "-o", "plan.sh")
        self.write(".netrc", "machine 127.0.0.1 login builder password hunter2\n").chmod(0o600)
        self.expect(0, "sh", "plan.sh", "--skip-checks")
        self.assertEqual(self.torch_in(env), NEW)
