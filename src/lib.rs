//! Shell command classifier.
