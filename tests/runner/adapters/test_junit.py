"""Pull requests judged through JUnit XML, with Maven, Gradle and other commands."""

import sys
from pathlib import Path

import pytest

from tests.cli.project import DISCOUNT, PRICES, Project
from tests.programs import needs

DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
SOURCE, TEST = "src/main/java/shop/Tax.java", "src/test/java/shop/TaxTest.java"
TAX = "package shop;\nclass Tax {\n  static int on(int cents) { return cents / 10; }\n}\n"
TAX_TEST = """package shop;
import static org.junit.Assert.assertEquals;
import org.junit.*;
public class TaxTest {
  @Test public void tenth() { assertEquals(25, Tax.on(250)); }
}
"""
has_debian_junit = pytest.mark.skipif(
    not (DEBIAN_REPOSITORY / "org/apache/maven/plugins/maven-surefire-plugin").is_dir(),
    reason="needs Debian's junit4 and Maven plugins",
)


def pom():
    """With the plugins that Debian installs, so that nothing is downloaded."""
    plugins = ""
    for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"):
        jar = max((DEBIAN_REPOSITORY / "org/apache/maven/plugins" / name).glob("*/*.jar"), key=version_of)
        plugins += f"<plugin><artifactId>{name}</artifactId><version>{jar.parent.name}</version></plugin>"
    return f"""<project><modelVersion>4.0.0</modelVersion>
      <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
      <properties>
        <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
      </properties>
      <dependencies><dependency>
        <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>
      </dependency></dependencies>
      <build><plugins>{plugins}</plugins></build></project>"""


def version_of(jar):
    return [int(part) for part in jar.parent.name.split(".") if part.isdigit()]


@needs("mvn")
@has_debian_junit
def test_maven_is_detected_and_a_test_that_does_not_compile_is_red_alone(tmp_path):
    offline = f"--offline\n-Dmaven.repo.local={DEBIAN_REPOSITORY}\n"
    quick = {".mvn/maven.config": offline + "-DforkCount=0\n", ".mvn/jvm.config": "-XX:TieredStopAtLevel=1\n"}
    shop = Project(tmp_path, {"pom.xml": pom(), SOURCE: TAX, TEST: TAX_TEST} | quick)
    half_test = TAX_TEST.replace("TaxTest", "HalfTest").replace("25, Tax.on", "125, Tax.half")
    files = {
        SOURCE: TAX.replace("}\n}", "}\n  static int half(int cents) { return cents / 2; }\n}"),
        TEST: TAX_TEST.replace("}\n}", "}\n  @Test public void none() { assertEquals(0, Tax.on(0)); }\n}"),
        "src/test/java/shop/HalfTest.java": half_test,
    }

    checked = shop.commit(files).check()

    assert checked.verdict == "pass"
    assert list(checked.proofs.values()) == ["held"] * 3 + ["not checked"] * 3
    assert checked.envelope["result"]["proofs"][0]["summary"] == "1 test failed on the base's source"


@needs("gradle")
@has_debian_junit
def test_gradle_is_detected_and_an_ignored_test_is_silenced(tmp_path):
    jars = "'/usr/share/java/junit4.jar', '/usr/share/java/hamcrest-core.jar'"
    build = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation files({jars}) }}\n"
    shop = Project(tmp_path / "shop", {"build.gradle": build, SOURCE: TAX, TEST: TAX_TEST})
    shop.commit({SOURCE: TAX.replace("10", "5"), TEST: TAX_TEST.replace("@Test", "@Ignore @Test")})

    silenced = shop.check(GRADLE_USER_HOME=str(tmp_path / "home")).findings["test_silenced"]

    assert silenced["test"] == f"{TEST}::tenth"


def with_command(folder, command, more=""):
    config = f"[project.shop]\nroot = '.'\nadapter = 'junit'\ntest_command = '{command}'\n{more}"
    return Project(folder, PRICES | {"tdd.toml": config, "out/old.xml": PASSING})


PYTEST = f"{sys.executable} -m pytest --continue-on-collection-errors --junitxml=out/new.xml"
PASSING = '<testsuite><testcase classname="tests.test_prices" name="test_tax"/></testsuite>'


def test_any_command_that_writes_a_report_will_do(tmp_path):
    checked = with_command(tmp_path, PYTEST, "reports = ['out/']").commit(DISCOUNT).check()

    assert (checked.verdict, checked.proofs["red"], checked.proofs["fair"]) == ("pass", "held", "not checked")


@pytest.mark.parametrize("command", ["true", "false", f"{PYTEST}; truncate -s 150 out/new.xml"])
def test_a_stale_or_cut_report_is_no_pass(tmp_path, command):
    checked = with_command(tmp_path, command).commit({"README.md": "Shop\n"}).check()

    assert checked.verdict == "error"


def test_a_project_that_is_not_maven_must_give_its_command(tmp_path):
    checked = with_command(tmp_path, "").commit(DISCOUNT).check()

    assert (checked.exit_code, checked.stops) == (2, {"config_invalid"})
