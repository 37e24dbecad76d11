package dev.redlock;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.redlock.spi.LockClients;
import java.util.Arrays;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call flows one way: client, store, nodes. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importUrl(Redlock.class.getProtectionDomain().getCodeSource().getLocation());

    private static final String INTERNAL = "dev.redlock.internal.";
    private static final String QUORUM = INTERNAL + "quorum..";

    /** Every package may also use the public API, the SPI and its support package. */
    @ParameterizedTest
    @CsvSource({
        "loop,",
        "client,",
        "memory,",
        "quorum.transport,",
        "quorum.membership, quorum.transport",
        "quorum.claim, quorum.membership quorum.transport",
        "quorum, quorum.claim quorum.membership quorum.transport",
        "redis.script, quorum.transport",
        "redis.connection, redis.script quorum.transport",
        "redis.failover, redis.connection redis.script quorum.transport",
    })
    void internalPackageUsesOnlyThoseBelowIt(String name, String allowedNames) {
        String[] allowedPackages =
                (name + " " + Objects.toString(allowedNames, "")).strip().split(" ", -1);
        Arrays.setAll(allowedPackages, index -> INTERNAL + allowedPackages[index]);
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + name)
                .should()
                .dependOnClassesThat(resideInAPackage(INTERNAL + ".").and(resideOutsideOfPackages(allowedPackages)))
                .check(CORE);
    }

    @Test
    void onlyTheTwoFactoriesUseInternalPackages() {
        noClasses()
                .that(resideOutsideOfPackages(INTERNAL + ".").and(not(belongToAnyOf(Redlock.class, LockClients.class))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(INTERNAL + ".")
                .check(CORE);
    }

    @Test
    void onlyConnectionsAndFailoverUseJedis() {
        noClasses()
                .that()
                .resideOutsideOfPackages(INTERNAL + "redis.connection", INTERNAL + "redis.failover")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("redis.clients..")
                .check(CORE);
    }

    @Test
    void protocolClassesFormNoCycle() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        // A nested type belongs to its top-level class.
                        return resideInAPackage(QUORUM).test(type)
                                ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "the protocol's top-level classes";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void protocolHasNoThreadsOfItsOwn() {
        noClasses()
                .that()
                .resideInAPackage(QUORUM)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\..*(Thread|Executor|ForkJoin|\\.Timer|\\.locks\\.).*|.*(CombiningLoop|DaemonThreadFactory)")
                .check(CORE);
    }

    @Test
    void protocolNeverBlocksAndHasNoClockOrRandomSourceOfItsOwn() {
        String closeMayBlock = "dev.redlock.internal.quorum.QuorumStore.close()";
        String forbidden = String.join(
                "|",
                "java\\.lang\\.(System\\.(?!arraycopy).*|Math\\.random\\(\\)|Object\\.wait\\(.*)",
                "java\\.time\\.(Clock\\..*|\\w+\\.now\\(.*)",
                "java\\.util\\.(\\w*Random|Date)\\.<init>\\(\\)",
                "java\\.util\\.UUID\\.randomUUID\\(\\)",
                "java\\.util\\.concurrent\\.\\w*Future\\.(get|join|\\w+Async|\\w+Timeout)\\(.*");
        noClasses()
                .that()
                .resideInAPackage(QUORUM)
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "the target blocks, or reads a clock or a random source",
                        access -> access.getTarget().getFullName().matches(forbidden)
                                && !access.getOrigin().getFullName().equals(closeMayBlock)))
                .check(CORE);
    }

    @Test
    void internalPackagesFormNoCycle() {
        slices().matching("dev.redlock.internal.(**)").should().beFreeOfCycles().check(CORE);
    }
}
