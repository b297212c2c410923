"""Java in a checkout that Maven or Gradle has built: their caches, scopes and encodings."""

import json
import os
import subprocess
import zipfile

import pytest
from support import JAVAC, classes, nyx, write_project

# Each library is one class, which is named after it. `core` has a second, newer version.
LIBRARIES = {"front": "1", "core": "2", "unwanted": "1", "tester": "1", "rival": "1"}
SHELL = 'new ProcessBuilder("sh", "-c", "echo " + text).start().waitFor();'
# The sink is reached only with the right version, and without what must not be there.
CHECKS = f"""
    package shop;
    public class Checks {{
        public static void run(String text) throws Exception {{
            for (String name : new String[] {{"unwanted", "tester"}}) {{
                if (ClassLoader.getSystemResource("lib/" + name + ".class") != null) return;
            }}
            String jar = lib.core.class.getResource("core.class").toString();
            if (new lib.front() != null && jar.contains("core-2.jar")) {SHELL}
        }}
    }}
"""
SERVLET = """
    import jakarta.servlet.http.*;
    @jakarta.servlet.annotation.WebServlet("/run")
    public class Run extends HttpServlet {
        protected void doGet(HttpServletRequest in, HttpServletResponse out) {
            try {
                var names = new javax.naming.InitialContext();
                var source = (javax.sql.DataSource) names.lookup("java:comp/env/jdbc/shop");
                try (var link = source.getConnection()) {
                    link.createStatement().execute("SELECT '" + in.getParameter("q") + "'");
                }
            } catch (Exception ignored) { }
        }
    }
"""
LINK = """<Context>
    <ResourceLink name="jdbc/shop" global="jdbc/main" type="javax.sql.DataSource"/></Context>"""
SERVER = """<Server><GlobalNamingResources><Resource name="jdbc/main" type="javax.sql.DataSource"
    driverClassName="org.sqlite.JDBC" url="jdbc:sqlite::memory:"/>
    </GlobalNamingResources></Server>"""


def needs(name, version="", more=""):
    version = version and f"<version>{version}</version>"
    return f"<dependency><groupId>t.lib</groupId><artifactId>{name}</artifactId>{version}{more}\
</dependency>"


def pom(name, *dependencies, more=""):
    listed = f"<dependencies>{''.join(dependencies)}</dependencies>"
    return f"<project><groupId>t.lib</groupId><artifactId>{name}</artifactId>{more}{listed}\
</project>"


def managed(*dependencies):
    listed = "".join(dependencies)
    return f"<dependencyManagement><dependencies>{listed}</dependencies></dependencyManagement>"


PARENT = "<parent><groupId>t.lib</groupId><artifactId>top</artifactId><version>1</version></parent>"
EXCLUDED = """<exclusions><exclusion><groupId>t.lib</groupId><artifactId>unwanted</artifactId>
    </exclusion></exclusions>"""
POMS = {
    ("front", "1"): pom("front", needs("core", "1"), needs("tester", "1", "<scope>test</scope>")),
    ("bill", "1"): pom("bill", more=managed(needs("core", "2"))),
    ("all", "1"): pom("all", needs("front", "1"), needs("unwanted", "1")),
}
FILES = {
    "maven/pom.xml": "\ufeff"
    + pom(
        "top",
        more="<version>1</version><modules><module>base</module><module>app</module></modules>"
        "<properties><bill>1</bill></properties>"
        + managed(needs("bill", "${bill}", "<type>pom</type><scope>import</scope>")),
    ),
    "maven/base/pom.xml": pom(
        "base", needs("all", "1", "<type>pom</type>" + EXCLUDED), more=PARENT
    ),
    "maven/app/pom.xml": pom(
        "app",
        needs("base", "${project.version}"),
        needs("tester", "1", "<scope>test</scope>"),
        more=PARENT,
    ),
    "maven/app/src/main/java/shop/Checks.java": CHECKS,
    "gradle/settings.gradle.kts": 'include("app", "base")\n',
    "gradle/gradle.properties": "coreVersion = 2\r\n",
    "gradle/gradle/libs.versions.toml": """
        [versions]
        front = "1"
        [libraries]
        shop-front = { module = "t.lib:front", version.ref = "front" }
    """,
    "gradle/base/build.gradle": """
        dependencies {
            api group: 't.lib', name: 'core',
                version: "${coreVersion}"
        }
    """,
    "gradle/app/build.gradle.kts": """
        dependencies {
            implementation(libs.shop.front)
            implementation(project(":base"))
            // implementation("t.lib:unwanted:1")
            testImplementation("t.lib:tester:1")
        }
    """,
    "gradle/app/src/main/java/shop/Checks.java": CHECKS,
    "absent/pom.xml": pom("absent", needs("driver", "1", "<scope>runtime</scope>")),
    "absent/Quiet.java": """
        class Quiet {
            static void run(String text) {
                try { Class.forName("lib.driver"); } catch (ClassNotFoundException ignored) { }
            }
        }
    """,
    "web/pom.xml": pom("web", needs("rival", "1", "<scope>provided</scope>")),
    "web/src/main/java/Run.java": SERVLET,
    "web/src/main/webapp/META-INF/context.xml": LINK,
    "tomcat/conf/server.xml": SERVER,
    "bare/conf/logging.properties": "",
    "declared/pom.xml": pom(
        "declared",
        more="<properties><project.build.sourceEncoding>ISO-8859-15"
        "</project.build.sourceEncoding></properties>",
    ),
}
ENCODED = {"latin": ("é", "e9"), "declared": ("€", "20ac")}


def fill_caches(home):
    """Both caches hold every library, each in its own layout."""
    sources = {f"{name}.java": f"package lib; public class {name} {{ }}" for name in LIBRARIES}
    subprocess.run([*JAVAC, "-d", ".", *sources], cwd=write_project(home, sources), check=True)
    for name, version in {*LIBRARIES.items(), ("core", "1"), *POMS}:
        for folder in (
            home / f"maven/t/lib/{name}/{version}",
            home / f"gradle/caches/modules-2/files-2.1/t.lib/{name}/{version}/0a1b",
        ):
            write_project(folder, {f"{name}-{version}.pom": POMS.get((name, version), pom(name))})
            if name in LIBRARIES:
                with zipfile.ZipFile(folder / f"{name}-{version}.jar", "w") as jar:
                    jar.write(home / f"lib/{name}.class", f"lib/{name}.class")
                    if name == "rival":
                        service = "META-INF/services/jakarta.servlet.ServletContainerInitializer"
                        jar.writestr(service, "lib.NotHere")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    home, project = tmp_path_factory.mktemp("caches"), tmp_path_factory.mktemp("builds")
    fill_caches(home)
    write_project(project, FILES)
    (project / "web/target/dependency").mkdir(parents=True)
    os.link(home / "maven/t/lib/rival/1/rival-1.jar", project / "web/target/dependency/rival-1.jar")
    for name, (letter, code) in ENCODED.items():
        text = f"class A {{ void run(String text) throws Exception {{ if ('{letter}' == 0x{code}) "
        (project / name).mkdir(exist_ok=True)
        (project / name / "A.java").write_bytes(f"{text}{SHELL} }} }}".encode("iso-8859-15"))
    shell = {"classes": ["command-injection"], "timeout_ms": 10000}
    web = {"app": "web", "language": "java", "classes": ["sql-injection"], "timeout_ms": 10000}
    web["classpath"] = ["web/target/dependency/*", "/usr/share/java/sqlite-jdbc.jar"]
    checks = "app/src/main/java/shop/Checks.java:run"
    targets = [
        *({"name": name, "entry": f"{name}/{checks}", **shell} for name in ("maven", "gradle")),
        *({"name": name, "entry": f"{name}/A.java:run", **shell} for name in ENCODED),
        {"name": "absent", "entry": "absent/Quiet.java:run", **shell},
        {"name": "linked", **web},
        {"name": "unlinked", **web, "env": {"CATALINA_BASE": "bare"}},
    ]
    write_project(project, {}, targets)
    # Each run sees one cache.
    none = str(tmp_path_factory.mktemp("empty"))
    runs = [
        (["gradle"], none, home / "gradle/caches/modules-2"),
        ([each["name"] for each in targets if each["name"] != "gradle"], home / "maven", none),
    ]
    found = {"targets": [], "gaps": []}
    for names, maven, gradle in runs:
        caches = {"NYX_MAVEN_REPOSITORY": str(maven), "NYX_GRADLE_MODULES": str(gradle)}
        done = nyx("run", "--format", "json", *names, cwd=project, env={**os.environ, **caches})
        for key, items in found.items():
            items.extend(json.loads(done.stdout)[key])
    return found


def target(reports, name):
    return next(each for each in reports["targets"] if each["name"] == name)


@pytest.mark.parametrize("name", ["maven", "gradle", *ENCODED])
def test_a_built_checkout_needs_no_class_path(reports, name):
    assert classes(target(reports, name)) == ["command-injection"], target(reports, name)


def test_a_link_gets_its_resource_and_a_provided_container_is_left_out(reports):
    assert classes(target(reports, "linked")) == ["sql-injection"], target(reports, "linked")


def test_only_what_is_really_missing_is_a_gap(reports):
    gaps = {gap["target"]: gap for gap in reports["gaps"] if gap["kind"] == "unobserved"}
    assert sorted(gaps) == ["absent", "unlinked"]
    assert "t.lib:driver:1" in gaps["absent"]["remedy"]
    assert "jdbc/main" in gaps["unlinked"]["reason"]
