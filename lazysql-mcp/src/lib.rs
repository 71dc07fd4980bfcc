//! lazysql
