package dev.redlock.contract;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The dependency rules of a store module. Each module's architecture test extends it. */
@Tag("once")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class StoreArchitectureContract {
    private static final String[] SHARED_PACKAGES = {
        "dev.redlock",
        "dev.redlock.spi",
        "dev.redlock.spi.support",
        "dev.redlock.store.common",
        "java..",
        "javax..",
        "org.jspecify..",
        "org.slf4j"
    };
    private static final String[] SPRING_PACKAGES = {
        "org.springframework..", "dev.redlock.spring.autoconfigure", "dev.redlock.store.common.spring"
    };
    private static final DescribedPredicate<JavaClass> SPRING_SUPPORT = DescribedPredicate.describe(
            "Spring support",
            type -> type.getPackageName().endsWith(".spring")
                    || type.getName().matches(".*(AutoConfiguration|Properties)(\\$.*)?"));

    private final Class<?> builderType;
    private final String[] libraryPackages;
    private final JavaClasses moduleClasses;

    /**
     * Checks the module that contains {@code builderType}.
     *
     * @param libraryPackages the packages of the store's client library, as ArchUnit patterns
     */
    protected StoreArchitectureContract(Class<?> builderType, String... libraryPackages) {
        this.builderType = builderType;
        this.libraryPackages = libraryPackages.clone();
        // The rules need only the names of dependencies. Importing jetcd's classes as well takes many seconds.
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        moduleClasses = new ClassFileImporter()
                .importUrl(builderType.getProtectionDomain().getCodeSource().getLocation());
    }

    /** Returns the simple names of the top-level types that have a reason to be public. */
    protected List<String> getExpectedPublicTypes() {
        return List.of(builderType.getSimpleName(), builderType.getSimpleName() + "AutoConfiguration");
    }

    @Test
    void theStoreUsesOnlyTheSpiAndItsClientLibraryAndWorksWithoutSpring() {
        classes()
                .that(DescribedPredicate.not(SPRING_SUPPORT))
                .should()
                .onlyDependOnClassesThat(getAllowedDependencies().and(DescribedPredicate.not(isOwnSpringSupport())))
                .check(moduleClasses);
    }

    @Test
    void theSpringSupportAddsOnlySpringAndTheStartersProperties() {
        classes()
                .that(SPRING_SUPPORT)
                .should()
                .onlyDependOnClassesThat(getAllowedDependencies().or(resideInAnyPackage(SPRING_PACKAGES)))
                .check(moduleClasses);
    }

    @Test
    void nothingUsesAnInternalPackage() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.redlock..internal..")
                .check(moduleClasses);
    }

    @Test
    void packagesHaveNoCycle() {
        slices().matching("dev.redlock.(**)").should().beFreeOfCycles().check(moduleClasses);
    }

    @Test
    void onlyTheExpectedTypesArePublic() {
        assertThat(moduleClasses.stream()
                        .filter(type ->
                                type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrderElementsOf(getExpectedPublicTypes());
    }

    private DescribedPredicate<JavaClass> getAllowedDependencies() {
        return resideInAnyPackage(SHARED_PACKAGES)
                .or(resideInAnyPackage(libraryPackages))
                .or(resideInAnyPackage(builderType.getPackageName()))
                .or(DescribedPredicate.describe(
                        "primitives", type -> type.getBaseComponentType().isPrimitive()));
    }

    private static DescribedPredicate<JavaClass> isOwnSpringSupport() {
        return resideInAnyPackage("dev.redlock..").and(SPRING_SUPPORT);
    }
}
