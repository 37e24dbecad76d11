package dev.redlock.test;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class ArchitectureTest {
    @Test
    void theOnlyInternalDependencyIsTheInMemoryStore() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("dev.redlock..")
                        .and(resideOutsideOfPackages(
                                "dev.redlock", "dev.redlock.spi", "dev.redlock.test", "dev.redlock.internal.memory")))
                .check(new ClassFileImporter()
                        .importUrl(TestLocks.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()));
    }
}
