package dev.redlock.spring;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The allowed dependencies between the starter's packages. */
@Tag("once")
class ArchitectureTest {
    private static final String ROOT = "dev.redlock.spring";
    private static final JavaClasses STARTER = new ClassFileImporter()
            .importUrl(
                    DistributedLock.class.getProtectionDomain().getCodeSource().getLocation());

    /** Each package may also use the annotation's package and the core's public API. */
    private static final Map<String, List<String>> ALLOWED_DEPENDENCIES = Map.of(
            "", List.of(),
            ".jdbc", List.of(),
            ".internal.metadata", List.of(),
            ".internal.validation", List.of(".internal.metadata"),
            ".internal.invocation", List.of(".internal.metadata", ".jdbc"),
            ".aop", List.of(".internal.validation", ".internal.invocation", ".internal.metadata"),
            ".autoconfigure", List.of(".aop", ".internal.invocation", ".internal.metadata"),
            ".actuate", List.of(".autoconfigure"),
            ".metrics", List.of(".autoconfigure", ".internal.invocation"),
            ".web", List.of());

    @Test
    void everyPackageHasARule() {
        classes()
                .should()
                .resideInAnyPackage(
                        ALLOWED_DEPENDENCIES.keySet().stream().map(ROOT::concat).toArray(String[]::new))
                .check(STARTER);
    }

    @Test
    void packagesUseOnlyTheirAllowedDependencies() {
        ALLOWED_DEPENDENCIES.forEach((name, dependencies) -> {
            String[] allowed = Stream.concat(
                            Stream.of("dev.redlock", "dev.redlock.spi", ROOT, ROOT + name),
                            dependencies.stream().map(ROOT::concat))
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + name)
                    .should()
                    .dependOnClassesThat(
                            resideInAPackage("dev.redlock..").and(DescribedPredicate.not(resideInAnyPackage(allowed))))
                    .check(STARTER);
        });
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.redlock.(**)").should().beFreeOfCycles().check(STARTER);
    }
}
